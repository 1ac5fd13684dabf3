"""The static site, made from the store alone."""
