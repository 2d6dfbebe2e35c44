"""The time that users wait for each feature, through the layers, Python and the command line."""
