"""A public data set's files on this machine: checking them, and downloading those that are missing."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from graphsum.datasets.catalog import FILE_LIST, Item, PublicData
from graphsum.errors import InputError, errors_at
from graphsum.files.archives import files_in_archive
from graphsum.files.fetching import fetching, mirrored
from graphsum.files.git_ids import blob_id, tree_id
from graphsum.files.reading import read_bytes, visible_files
from graphsum.formats.code_records import summaries_file
from graphsum.progress_bar import progress_bar


class LocalCopy:
    """The part of a data set that some `paths` in its `folder` name. They need not exist yet."""

    def __init__(self, data: PublicData, folder: Path, paths: Iterable[Path]) -> None:
        self.data = data
        self.folder = folder
        named = [path for path in paths if not path.expanduser().is_absolute()]
        self._paths = {*named, *filter(None, map(summaries_file, named))}
        self._items = [item for item in data.items if any(_overlap(Path(item.path), path) for path in self._paths)]

    def missing(self) -> list[Item]:
        return [item for item in self._items if not (self.folder / item.path).exists()]

    def complete(self) -> Path:
        """Check the files that are there, download the others, and give the folder."""
        missing = self.missing()
        self._check([item for item in self._items if item not in missing])
        if missing:
            with self._locked():
                still_missing = self.missing()  # another process may have been faster
                self._check([item for item in missing if item not in still_missing])
                if still_missing:
                    self._store(still_missing, self._download(still_missing))
        return self.folder

    def _check(self, items: Sequence[Item]) -> None:
        """What a user has put or changed here is never overwritten, and never passes for the published data."""
        advice = "To read your own version, name its folder as data.root"
        for item in items:
            path = self.folder / item.path
            if _git_id(path) != item.git_id:
                cause = f"is not as in {self.data.title}: delete it, and it is downloaded again"
                raise InputError(f"{cause}. {advice}", path)
        known = {self.folder / item.path for item in self.data.items}
        for folder in (self.folder / path for path in self._paths):
            if known.isdisjoint([folder, *folder.parents]) and (others := set(visible_files(folder)) - known):
                raise InputError(f"is no part of {self.data.title}: move it away. {advice}", min(others))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        path = self._beside("lock")
        lock = FileLock(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            _say(f"Waiting for another process, which downloads into {self.folder}")
            lock.acquire()
        except OSError as error:
            raise InputError(f"cannot hold the download ({error.strerror}): set data.cache", self.folder) from error
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot delete an open file
                path.unlink()
            lock.release()

    def _download(self, items: Sequence[Item]) -> dict[str, bytes]:
        """Each file's content by its path. All stays in memory until it is checked, so even a kill leaves nothing."""
        _say(f"Downloading {self.data.title} into {self.folder}. Its terms: {self.data.terms}")
        share = 1 / sum(item.num_files for item in items)
        files: dict[str, bytes] = {}
        try:
            with progress_bar("downloading") as bar, fetching(_counting_bytes(bar)) as fetch:
                for item in items:
                    url = mirrored(item.url)
                    with errors_at(url):
                        files |= _checked_files(item, fetch(url), lambda: bar.update(min(share, 1 - bar.n)))
        except InputError as error:
            raise InputError(f"cannot download {self.data.title}: {error}. {self._by_hand(items)}") from error
        return files

    def _by_hand(self, items: Sequence[Item]) -> str:
        names = dict.fromkeys(_as_listed(item) for item in items)
        listed = "" if items[0].in_archive else f" Each file's address is in {FILE_LIST}"
        origin = f" from {self.data.origin}" if self.data.origin else ""
        what = f"{', '.join(names)}{origin}"
        return f"Try again, or put {what} into {self.folder}, or into any folder that you name as data.root.{listed}"

    def _store(self, items: Sequence[Item], files: Mapping[str, bytes]) -> None:
        """Each item appears whole or not at all."""
        staging = self._beside("partial")
        shutil.rmtree(staging, ignore_errors=True)  # of a process that was killed here
        try:
            for name, content in files.items():
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).write_bytes(content)
            for item in items:
                (self.folder / item.path).parent.mkdir(parents=True, exist_ok=True)
                (staging / item.path).replace(self.folder / item.path)
        except OSError as error:
            raise InputError(f"cannot hold the download ({error.strerror}): set data.cache", self.folder) from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _beside(self, suffix: str) -> Path:
        folder = self.folder.resolve()  # a link may lead to another disk
        return folder.with_name(f".{folder.name}.{suffix}")


def _overlap(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


def _git_id(path: Path) -> str:
    if not path.is_dir():
        return blob_id(read_bytes(path))
    depth = len(path.parts)
    return tree_id(("/".join(file.parts[depth:]), blob_id(file.read_bytes())) for file in visible_files(path))


def _checked_files(item: Item, content: bytes, on_file: Callable[[], object]) -> dict[str, bytes]:
    files = {}
    for name, file in files_in_archive(content, item.in_archive) if item.in_archive else [("", content)]:
        files[name] = file
        on_file()
    found = tree_id((name, blob_id(file)) for name, file in files.items()) if item.in_archive else blob_id(content)
    if found != item.git_id:
        raise InputError(f"is not what was published: its git id is {found}, not {item.git_id}")
    return {f"{item.path}/{name}".removesuffix("/"): file for name, file in files.items()}


def _as_listed(item: Item) -> str:
    """A file that lies deep in a folder is one of many, so a message names the folder."""
    top, *rest = item.path.split("/")
    return f"{top}/" if item.in_archive or len(rest) > 1 else item.path


def _counting_bytes(bar: tqdm) -> Callable[[int], None]:
    total = 0

    def count(size: int) -> None:
        nonlocal total
        total += size
        bar.set_postfix_str(f"{total / 2**20:.1f} MB", refresh=False)
        bar.update(0)

    return count


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
