"""Names and bytes to records. Nothing here opens a file."""
