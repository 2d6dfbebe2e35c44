"""One family of decoders a file."""
