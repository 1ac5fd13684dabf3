"""Tables as CSV, spreadsheets, JSON and Parquet."""
