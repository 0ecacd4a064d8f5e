"""Safe output: written beside the target, and swapped in only when complete."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from annocomb.corpus import paths
from annocomb.corpus.errors import InputError

# The underscore makes Spark and pyarrow pass over it.
MANIFEST = "_manifest.json"
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db")


@contextmanager
def staged_output(target: str, inputs: Sequence[str], overwrite: bool, manifest: Mapping[str, Any]) -> Iterator[str]:
    """Yield a location to write a file or a folder at. It becomes `target` if the block ends without an error."""
    target = _real(target)
    _refuse_overlap(target, inputs)
    _refuse_replacing(target, overwrite)
    folder, _, name = target.rpartition("/")
    workspace = f"{folder}/.{name}.{uuid.uuid4().hex[:12]}.partial"
    staging = f"{workspace}/new/{name}"
    try:
        yield staging
        files = paths.list_files(staging) if paths.exists(staging) else {}
        is_file = "" in files
        record = json.dumps({**manifest, "files": files}, indent=1, ensure_ascii=False, default=str)
        paths.write_bytes(_manifest_of(staging, is_file), record.encode())
        _refuse_replacing(target, overwrite)
        _swap(staging, target, f"{workspace}/old")
        if is_file:
            paths.move(_manifest_of(staging, is_file), _manifest_of(target, is_file))
    finally:
        paths.remove(workspace)


def _swap(staging: str, target: str, aside: str) -> None:
    replacing = paths.exists(target)
    if replacing:
        paths.move(target, aside)
    try:
        paths.move(staging, target)
    except BaseException:
        if replacing:
            paths.move(aside, target)
        raise


def _manifest_of(location: str, is_file: bool) -> str:
    folder, _, name = location.rpartition("/")
    return f"{folder}/.{name}{MANIFEST}" if is_file else f"{location}/{MANIFEST}"


def _real(location: str) -> str:
    location = paths.absolute(location)
    return location if paths.is_remote(location) else paths.absolute(os.path.realpath(location))


def _refuse_overlap(target: str, inputs: Sequence[str]) -> None:
    for source in map(_real, inputs):
        if f"{source}/".startswith(f"{target.rstrip('/')}/"):
            raise InputError(f"The output {target} would replace the input {source}. Choose another --out.")
        if target.startswith(f"{source}/"):
            raise InputError(f"The output {target} lies inside the input {source}. Choose another --out.")


def _refuse_replacing(target: str, overwrite: bool) -> None:
    if not paths.exists(target) or not (present := paths.list_files(target)):
        return
    manifest = _manifest_of(target, "" in present)
    try:
        written = json.loads(paths.read_bytes(manifest))["files"]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{target} exists, and annocomb did not write it. Choose another --out.") from None
    if not overwrite:
        raise InputError(f"{target} exists. Pass --overwrite to replace it, or choose another --out.")
    for name, size in present.items():
        if name != MANIFEST and not name.endswith(_DESKTOP_LITTER) and written.get(name) != size:
            raise InputError(
                f"{paths.join(target, name)} was added or changed since annocomb wrote it, and --overwrite would "
                "lose it. Move it away, or choose another --out."
            )
