"""What all pictures share."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from graphsum.errors import InputError
from graphsum.files.writing import check_output, replacing
from graphsum.printable import printable

FORMATS = (".png", ".svg", ".pdf")


def literal(text: str) -> str:
    """Users' text as a label, in which `$` starts no mathematics."""
    return printable(text).replace("$", r"\$")


def check_picture(path: Path, overwrite: bool) -> None:
    """Raise an `InputError` if `path` is not a picture's name, or exists and may not be overwritten."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a picture's name must end in one of {', '.join(FORMATS)}", path)
    check_output(path, overwrite)


def save_picture(figure: Figure, path: Path) -> None:
    """Write a figure in the format of the path's suffix, whole or not at all."""
    # An SVG keeps its text as text, so the viewer finds a font for any script.
    with replacing(path) as partial, rc_context({"svg.fonttype": "none"}):
        figure.savefig(partial, format=path.suffix.lower().removeprefix("."), dpi=120, bbox_inches="tight")
