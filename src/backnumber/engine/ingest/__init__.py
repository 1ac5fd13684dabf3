"""Listing sources, reconciling them with the store, and reading their files in batches."""
