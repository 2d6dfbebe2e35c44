"""The ids that git gives to content, by which downloads are checked."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable


def blob_id(content: bytes) -> str:
    """The id of a file."""
    return _object_id(b"blob", content)


def tree_id(blobs: Iterable[tuple[str, str]]) -> str:
    """The id of a folder, from the path in it and the id of each file. None of the files is executable."""
    entries = {}
    subfolders = defaultdict(list)
    for path, id_ in blobs:
        name, slash, rest = path.partition("/")
        if slash:
            subfolders[name].append((rest, id_))
        else:
            entries[_encoded(name)] = b"100644 %b\0%b" % (_encoded(name), bytes.fromhex(id_))
    for name, inner in subfolders.items():  # git sorts a folder as if its name ended in a slash
        entries[_encoded(f"{name}/")] = b"40000 %b\0%b" % (_encoded(name), bytes.fromhex(tree_id(inner)))
    return _object_id(b"tree", b"".join(entries[key] for key in sorted(entries)))


def _encoded(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def _object_id(kind: bytes, content: bytes) -> str:
    return hashlib.sha1(b"%b %d\0%b" % (kind, len(content), content), usedforsecurity=False).hexdigest()
