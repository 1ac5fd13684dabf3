"""An example job, which counts the words of text files."""
