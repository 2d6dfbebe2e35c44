"""Trained models: their folders, and from a graph to its text."""
