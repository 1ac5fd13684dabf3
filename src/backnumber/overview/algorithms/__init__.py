"""The method: records and arrays in, records and arrays out."""
