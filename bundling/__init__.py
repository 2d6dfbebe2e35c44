"""Rebuilding the bundled model: `python -m bundling FOLDER`."""
