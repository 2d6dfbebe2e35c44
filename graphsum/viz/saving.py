"""What all pictures share."""

from pathlib import Path

from matplotlib.figure import Figure

from graphsum.errors import InputError
from graphsum.io.text import replacing
from graphsum.printable import printable

FORMATS = (".png", ".svg", ".pdf")


def literal(text: str) -> str:
    """Users' text as a label, in which `$` starts no mathematics."""
    return printable(text).replace("$", r"\$")


def check_picture(path: Path, overwrite: bool) -> None:
    """Fail before any work."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a picture's name must end in one of {', '.join(FORMATS)}", path)
    if path.exists() and not (overwrite and path.is_file()):
        raise InputError("exists: choose another name, or pass --overwrite to replace a file", path)


def save_picture(figure: Figure, path: Path, dpi: float = 120) -> None:
    with replacing(path) as partial:
        figure.savefig(partial, format=path.suffix.lower().removeprefix("."), dpi=dpi)
