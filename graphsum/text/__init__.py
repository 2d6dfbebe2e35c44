"""Texts as ids: vocabularies, and the targets that they spell."""
