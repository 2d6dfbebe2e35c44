"""The layouts of records, one a file."""
