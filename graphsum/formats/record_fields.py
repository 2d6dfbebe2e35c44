"""The names under which a record, in JSON or as a table's row, holds its parts."""

from typing import Any

from graphsum.formats.triple_fields import REFERENCE_FIELDS, TRIPLE_FIELDS

# The first that holds a text is the reference. CodeSearchNet is scored against its tokens.
TEXT_FIELDS = ("summary", "docstring_tokens", "docstring", "nl", "text", "comment")
CODE_FIELDS = ("code", "code_tokens")

# Hugging Face's names for CodeSearchNet's fields. Of two for one field, the later counts.
_RENAMED = {
    "whole_func_string": "code",
    "func_code_string": "code",
    "func_code_tokens": "code_tokens",
    "func_documentation_string": "docstring",
    "func_documentation_tokens": "docstring_tokens",
    "func_path_in_repository": "path",
    "repository_name": "repo",
}
_RENAMED_CODE = {name for name, field in _RENAMED.items() if field in CODE_FIELDS}

CONTENT_FIELDS = frozenset({"nodes", *CODE_FIELDS, *_RENAMED_CODE, *TRIPLE_FIELDS})
KNOWN_FIELDS = CONTENT_FIELDS.union(
    TEXT_FIELDS,
    REFERENCE_FIELDS,
    _RENAMED,
    "edges gem_id id is_sentence label language path positions project qualified_name repo".split(),
    "func_code_url func_name split_name".split(),
)


def with_usual_names(fields: dict[str, Any]) -> dict[str, Any]:
    """A record of Hugging Face's CodeSearchNet under the original's names. Any other stays as it is."""
    if fields.keys().isdisjoint(_RENAMED_CODE) or fields.keys() & {"nodes", *CODE_FIELDS}:
        return fields
    usual = {field: fields[name] for name, field in _RENAMED.items() if fields.get(name)}
    return {"code": ""} | usual | {name: value for name, value in fields.items() if name not in _RENAMED}
