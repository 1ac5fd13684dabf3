"""File system and HTTP access."""
