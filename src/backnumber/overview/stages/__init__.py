"""The overview job's stages and driver steps."""
