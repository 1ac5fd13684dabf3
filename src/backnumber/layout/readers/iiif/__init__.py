"""A IIIF collection as a source of front pages."""
