"""Articles from a digitised paper's METS and ALTO files."""
