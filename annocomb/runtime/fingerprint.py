"""Short names for data, settings and code, by which finished work is recognised."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np
import pyarrow as pa

from annocomb.corpus import paths


def fingerprint(*values: Any) -> str:
    """A digest of plain values, arrays and batches, nested in tuples, lists, mappings and dataclasses."""
    digest = blake2b(digest_size=16)
    for piece in _pieces(values):
        digest.update(len(piece).to_bytes(8, "little"))
        digest.update(piece)
    return digest.hexdigest()


def _pieces(value: Any) -> Iterator[bytes]:
    yield type(value).__name__.encode()
    if is_dataclass(value):
        yield from _pieces([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, Mapping):
        yield from _pieces(sorted(value.items()))
    elif isinstance(value, tuple | list):
        yield str(len(value)).encode()
        for element in value:
            yield from _pieces(element)
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, pa.RecordBatch):
        yield value.serialize()
    elif isinstance(value, bytes):
        yield value
    elif isinstance(value, str | int | float | np.generic | None):
        yield repr(value).encode()
    else:
        raise TypeError(f"A {type(value).__name__} has no fingerprint.")


def files_fingerprint(location: str) -> str:
    """Changes when a file there is added, removed or written; reading a large corpus would cost too much."""
    return fingerprint([f"{name} {info.size} {info.mtime_ns}" for name, info in paths.matching(location).items()])


@cache
def code_version() -> str:
    """Changes with any file of the package, so that work done by other code is never reused."""
    return fingerprint(_contents(files("annocomb")))


def _contents(folder: Traversable) -> dict[str, Any]:
    entries = (entry for entry in folder.iterdir() if entry.name != "__pycache__")
    return {entry.name: _contents(entry) if entry.is_dir() else entry.read_bytes() for entry in entries}
