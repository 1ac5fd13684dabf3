"""Readers of example articles, sources and subject lists."""
