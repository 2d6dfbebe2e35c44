"""The functions that graphsum finds in real code, beside those that another parser finds."""
