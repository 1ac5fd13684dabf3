"""Readers of scans, file listings and IIIF collections."""
