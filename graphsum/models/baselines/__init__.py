"""The encoders that both papers compare with, one family a file."""
