"""Source files as records, one for each file."""

from collections import Counter
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.limits import MAX_SOURCE_BYTES
from graphsum.files.reading import decode_source, read_bytes
from graphsum.formats.records import Code, Record
from graphsum.formats.text_languages import language_setting
from graphsum.source.languages import LANGUAGES, language_of
from graphsum.source.walking import SourceWalk


def source_files(folder: Path, language: str | None) -> tuple[list[Path], Counter[str]]:
    """The files that `graphsum mine` would read, and how many files and folders it would pass over, by reason."""
    walk = SourceWalk([folder], language=_programming_language(language))
    skipped = walk.skipped + Counter({"unreadable folders": len(walk.unreadable)})
    return [path for path, _ in walk.files], skipped


def source_record(path: Path, top: Path, language: str | None) -> Record:
    """The record of a file that is `top` or lies under it. In a folder, one that cannot be read says why."""
    by_name = language_of(path)
    language = _programming_language(language) or (by_name.name if by_name else None)
    if language is None:
        raise InputError("the name does not tell the language: set data.language or --language", path)
    text = unreadable = ""
    try:
        text = decode_source(read_bytes(path, MAX_SOURCE_BYTES), path, language)
    except InputError as error:
        if path == top:
            raise
        unreadable = error.cause
    folder = top.parent if path == top else top
    return Record(
        Code(text, language, is_file=True),
        file=path.relative_to(folder).as_posix(),
        project=folder.absolute().name,
        unreadable=unreadable,
    )


def _programming_language(language: str | None) -> str | None:
    return name if language and (name := language_setting(language)) in LANGUAGES else None
