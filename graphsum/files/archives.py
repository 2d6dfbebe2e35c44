"""Reading a folder out of a repository's archive."""

import io
import re
import tarfile
import zlib
from collections.abc import Iterator

from graphsum.errors import InputError
from graphsum.files.limits import MAX_WHOLE_BYTES
from graphsum.files.reading import check_size

# No part starts with a dot, and none holds a backslash or a drive's colon, so it stays in its folder on every system.
_PLAIN_PATH = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*){0,32}")


def files_in_archive(archive: bytes, folder: str) -> Iterator[tuple[str, bytes]]:
    """The files of a folder that lies in a .tar.gz's top folder, each after its path in there. Nothing is written."""
    size = 0
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as tar:
            for member in tar:
                inner = member.name.partition("/")[2]
                if member.isdir() or not inner.startswith(f"{folder}/"):
                    continue
                path = inner.removeprefix(f"{folder}/")
                file = tar.extractfile(member) if member.isfile() and _PLAIN_PATH.fullmatch(path) else None
                if file is None:
                    raise InputError(f"holds {member.name!r:.200}, which is not a plain file in its folder")
                size += member.size
                check_size(size, MAX_WHOLE_BYTES)
                yield path, file.read()
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"is not a whole archive: {error}") from error
