"""The one way to compile a kernel."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, which lets them use vector instructions; infinities and NaN keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code on disk if there is a place for it.

    Numba notices a change only to the file of the kernel that is called, not to the files of those that it calls.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except (RuntimeError, OSError):  # imported from a wheel, or from a zip by a user without a writable home
        return numba.njit(**_OPTIONS)(function)
