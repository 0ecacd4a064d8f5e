"""One large value for all tasks: written once to shared storage, and memory-mapped by each worker."""

import mmap
import pickle
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from annocomb.corpus import paths

_ALIGNMENT = 64


class Shared(NamedTuple):
    """The handle that tasks carry. The file is this run's own, and lasts no longer than it does."""

    location: str
    extents: tuple[tuple[int, int], ...]

    def value(self) -> Any:
        return _loaded(self)


@contextmanager
def shared(value: Any, folder: str) -> Iterator[Shared]:
    location = f"{folder}/_shared-{uuid.uuid4().hex}"
    arrays: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(value, 5, buffer_callback=arrays.append)
    extents = []
    try:
        with paths.open_output(location) as file:
            for piece in (outline, *(array.raw() for array in arrays)):
                extents.append((file.tell(), file.tell() + len(piece)))
                file.write(piece)
                file.write(bytes(-len(piece) % _ALIGNMENT))
        yield Shared(location, tuple(extents))
    finally:
        paths.remove(location)


@lru_cache(maxsize=1)
def _loaded(handle: Shared) -> Any:
    if paths.is_remote(handle.location):
        content = memoryview(bytearray(paths.read_bytes(handle.location)))
    else:
        # Copy on write shares the pages between workers, yet leaves arrays writable: numba would otherwise
        # compile every kernel a second time, for read-only arguments.
        with open(handle.location, "rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    outline, *arrays = (content[start:end] for start, end in handle.extents)
    return pickle.loads(outline, buffers=arrays)
