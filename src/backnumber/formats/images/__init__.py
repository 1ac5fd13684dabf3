"""Image decoding and encoding that several jobs share."""
