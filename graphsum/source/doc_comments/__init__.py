"""A function's documentation, and its first sentence as plain text."""

from graphsum.source.doc_comments.docstrings import docstring_node, docstring_summary
from graphsum.source.doc_comments.finder import DocFinder, Documentation
from graphsum.source.doc_comments.summary import first_sentence

__all__ = ["DocFinder", "Documentation", "docstring_node", "docstring_summary", "first_sentence"]
