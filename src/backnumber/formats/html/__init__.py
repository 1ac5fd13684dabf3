"""HTML pages as lines of text, with their metadata, headline and main content."""
