"""The method: records in, scores out, with no files and no cluster."""
