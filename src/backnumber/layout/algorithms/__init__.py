"""The method: arrays and records in and out, with no files and no cluster."""
