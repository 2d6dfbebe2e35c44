"""A model's files, in a folder or on the Hugging Face hub."""

import re
from http import HTTPStatus
from pathlib import Path

from graphsum.errors import InputError

SCHEME = "hf://"
_ADDRESS = re.compile(r"hf:[/\\]+(?P<name>[^@]*)(?:@(?P<revision>.+))?")  # a Path keeps one slash of two
_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")


def is_on_hub(address: str | Path) -> bool:
    """Whether this has the form `hf://owner/name`, optionally with `@revision`."""
    return bool(_ADDRESS.fullmatch(str(address)))


def folder_name(address: str | Path) -> str:
    """A name for a folder of one's own that is about a model on the hub, such as `hf--owner--name`."""
    return re.sub(r"[:/\\@]+", "--", str(address))


class ModelFiles:
    """Fetches single files, so that nothing else of a model is ever downloaded. All are of one revision.

    Args:
        address: A folder, `owner/name`, or `hf://owner/name` with an optional `@revision`.
        revision: A branch, a tag or a commit, for a model on the hub.

    Attributes:
        name: The folder, or `owner/name`.
        commit: That of the files, or None for a folder.
        folder: Where the files lie once they are fetched.
    """

    def __init__(self, address: str | Path, revision: str | None = None) -> None:
        match = _ADDRESS.fullmatch(str(address))
        self.name = match["name"].replace("\\", "/").rstrip("/") if match else str(address)
        self.commit: str | None = None
        self.folder = Path(self.name).expanduser()
        if not match and self.folder.is_dir():
            return
        if not _NAME.fullmatch(self.name):
            cause = "a model on the hub is named hf://owner/name" if match else "no such folder, and no name on the hub"
            raise InputError(cause, address)
        self.folder = self._download("config.json", revision or (match and match["revision"])).parent
        self.commit = self.folder.name

    def __str__(self) -> str:
        return SCHEME + self.name if self.commit else self.name

    def get(self, file: str) -> Path | None:
        """The path of a file, or None if the model has none of that name."""
        if Path(file).name != file:
            raise InputError(f"names the file {file!r}, which lies outside it", str(self))
        if self.commit and not (self.folder / file).is_file():
            try:
                self._download(file, self.commit)
            except _MissingFile:
                return None
        return self.folder / file if (self.folder / file).is_file() else None

    def _download(self, file: str, revision: str | None) -> Path:
        from huggingface_hub import constants, errors, hf_hub_download

        place = SCHEME + self.name
        try:
            return Path(hf_hub_download(self.name, file, revision=revision))
        except errors.LocalEntryNotFoundError as error:
            if getattr(getattr(error.__cause__, "response", None), "status_code", None) == HTTPStatus.NOT_FOUND:
                raise _MissingFile(f"no such model, or it has no {file}", place) from error  # as a mirror answers
            if constants.HF_HUB_OFFLINE:
                raise _MissingFile(f"{file} is not in the cache, and HF_HUB_OFFLINE is set", place) from error
            raise InputError(f"{file} is not in the cache, and the hub cannot be reached", place) from error
        except errors.EntryNotFoundError as error:
            raise _MissingFile(f"has no {file}", place) from error
        except errors.RevisionNotFoundError as error:
            raise InputError(f"has no revision {revision}", place) from error
        except errors.RepositoryNotFoundError as error:
            cause = "no such folder or model on the hub: a private or gated one needs `hf auth login`"
            raise InputError(cause, place) from error
        except Exception as error:  # which depend on the library that it connects with
            raise InputError(f"{file} cannot be downloaded: {' '.join(str(error).split())[:200]}", place) from error


class _MissingFile(InputError):
    pass
