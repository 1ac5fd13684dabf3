"""The align job's stages."""
