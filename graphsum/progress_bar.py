"""The bar that calls from Python show."""

import sys

from tqdm import tqdm


def progress_bar(description: str) -> tqdm:
    """A bar from 0 to 1 on standard error, which shows only in a terminal or a notebook."""
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    hidden = False if "ipykernel" in sys.modules else None  # None leaves it to whether the stream is a terminal
    stream = getattr(sys.stderr, "rich_proxied_file", sys.stderr)  # under a command's bar, each redraw would be a line
    return tqdm(desc=description, total=1.0, bar_format=layout, disable=hidden, file=stream, miniters=0)
