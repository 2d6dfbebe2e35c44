"""Getting each source's files with its ordinary client. Nothing is installed, and nothing needs root."""

import importlib.util
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path

from bundling.sources import Source

_DEBIAN_SOURCES = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main\n"
)


def folders_of(source: Source, downloads: Path) -> list[Path]:
    root = _root(source, downloads)
    found = [path for pattern in source.folders for path in ([root] if pattern == "." else sorted(root.glob(pattern)))]
    return [path for path in found if path.is_dir() and path.name not in source.exclude]


def _root(source: Source, downloads: Path) -> Path:
    match source.client:
        case "python":
            return Path(sysconfig.get_path("stdlib"))
        case "installed":
            spec = importlib.util.find_spec(source.package)
            if spec is None or spec.origin is None:
                raise SystemExit(f"{source.package} is missing: run `make install`")
            return Path(spec.origin).parent
        case "npm-bundled":
            return Path(_run("npm", "root", "--global", cwd=Path()).strip(), "npm")
    folder = downloads / source.name.replace("/", "-")
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        _download(source, partial, downloads)
        partial.rename(folder)
    return folder


def _download(source: Source, folder: Path, downloads: Path) -> None:
    if source.client == "npm":
        _run("npm", "pack", "--silent", source.package, cwd=folder)
    elif source.client == "apt-source":
        _run("apt-get", *_source_options(downloads), "source", "--tar-only", source.package, cwd=folder)
    else:
        _run("apt-get", "download", source.package, cwd=folder)
        _run("dpkg-deb", "--extract", next(folder.glob("*.deb")).name, ".", cwd=folder)
        for path in folder.glob("usr/lib/jvm/*/lib/src.zip"):
            with zipfile.ZipFile(path) as archive:
                archive.extractall(folder)
    for path in [*folder.glob("*.tgz"), *folder.glob("*.orig.tar.[bgx]z*")]:
        if path.suffix != ".asc":
            _run("tar", "--extract", "--file", path.name, cwd=folder)


def _source_options(downloads: Path) -> list[str]:
    """Options that give apt an index of source packages of its own, so the system's settings stay as they are."""
    state = downloads.resolve() / "apt"
    settings = {"Etc::SourceList": state / "sources.list", "Etc::SourceParts": "-", "State::Lists": state / "lists"}
    options = [f"-oDir::{key}={value}" for key, value in (settings | {"Cache": state}).items()]
    if not any(state.glob("lists/*Sources*")):
        (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        (state / "sources.list").write_text(_DEBIAN_SOURCES)
        _run("apt-get", *options, "update", cwd=state)
    return options


def _run(*command: str, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout
