"""Compiling a function with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _OptionalCache(FunctionCache):
    """Numba's own cache raises where the disk is full, or a file of it is damaged or another user's."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """The function as machine code, which is kept on disk where that is possible. `options` go to Numba."""
    dispatcher = njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError, OSError):  # there is no place to write to, as in a read-only container
        dispatcher._cache = _OptionalCache(function)  # what `cache=True` does with Numba's own
    return dispatcher
