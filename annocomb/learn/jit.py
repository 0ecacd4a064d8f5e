"""The one way to compile a kernel."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime import rtsys
from numpy.typing import DTypeLike, NDArray

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code in the user's cache folder if that can be written."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def inner(function: F) -> F:
    """A part of a kernel's hot loop. It may not allocate, and in return does not count references to its arrays."""
    return numba.njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def read_only(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """One type for a kernel's argument, whether it is in memory, mapped or Arrow's, so that it compiles once."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@cache
def _source_digest() -> str:
    modules = sorted((file for file in files(__package__).iterdir() if file.name.endswith(".py")), key=str)
    sources = filter(re.compile(rb"\n@(kernel|inner|intrinsic)").search, (file.read_bytes() for file in modules))
    return blake2b(b"".join(sources) + repr(_OPTIONS).encode(), digest_size=8).hexdigest()


class _BySource(caching.UserWideCacheLocator):
    """Finds compiled code by the source of all kernels.

    Numba's own cache goes by one file's path, which is new in each Spark application and unusable inside a wheel,
    and it misses a change to a function that a kernel calls.
    """

    def get_cache_path(self) -> str:
        home = numba.config.CACHE_DIR or os.path.dirname(super().get_cache_path())
        return os.path.join(home, f"annocomb-{_source_digest()}")

    def get_source_stamp(self) -> str:
        return _source_digest()

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_BySource | None":
        with suppress(OSError):
            (locator := cls(function, file)).ensure_cache_path()
            return locator
        return None


class _CacheImplementation(caching.CompileResultCacheImpl):
    _locator_classes = (_BySource,)


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImplementation

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, SciPy included, which takes longer than most fits.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
