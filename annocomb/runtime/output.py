"""Safe output: written beside the target, and swapped in only when complete."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from annocomb.corpus import paths
from annocomb.corpus.errors import InputError
from annocomb.runtime.swap import UNFINISHED, restore, swap

# The underscore makes Spark and pyarrow pass over it.
MANIFEST = "_manifest.json"
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db")
_CLOCK_SLACK_NS = 2 * 10**9


@contextmanager
def staged_output(target: str, inputs: Sequence[str], overwrite: bool, manifest: Mapping[str, Any]) -> Iterator[str]:
    """Yield a location to write a file or a folder at. It becomes `target` if the block ends without an error."""
    target = _real(target)
    _refuse_overlap(target, inputs)
    _refuse_replacing(target, overwrite)
    with _workspace(target) as workspace:
        # A name of its own, since the executors of a killed run may write on for a while.
        attempt = f"{workspace}/attempts/{uuid.uuid4().hex[:12]}"
        staging = f"{attempt}/{target.rpartition('/')[2]}"
        try:
            yield staging
            files = paths.list_files(staging) if paths.exists(staging) else {}
            is_file = "" in files
            record = json.dumps({**manifest, "files": files}, indent=1, ensure_ascii=False, default=str)
            paths.write_bytes(_manifest_of(staging, is_file), record.encode())
            _refuse_replacing(target, overwrite)
            swap(staging, target, f"{workspace}/old")
            if is_file:
                paths.move(_manifest_of(staging, is_file), _manifest_of(target, is_file))
            paths.remove(resume_folder(target))
        finally:
            paths.remove(attempt)


def resume_folder(target: str) -> str:
    """A place for work that should outlive a failed run. It goes when a run aimed at this target succeeds."""
    return f"{_workspace_of(_real(target))}/resume"


def read_manifest(target: str) -> dict[str, Any] | None:
    """What annocomb recorded when it wrote this output; None if it did not write it."""
    try:
        manifest = json.loads(paths.read_bytes(_manifest_of(target, "" in paths.list_files(target))))
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and isinstance(manifest.get("files"), dict) else None


def is_whole(target: str, manifest: Mapping[str, Any]) -> bool:
    present = paths.list_files(target)
    return UNFINISHED not in present and manifest["files"].items() <= present.items()


def _workspace_of(target: str) -> str:
    folder, _, name = target.rpartition("/")
    return f"{folder}/.{name}.partial"


@contextmanager
def _workspace(target: str) -> Iterator[str]:
    """The hidden folder beside the target, for this run alone and cleared of what a killed run left."""
    workspace = _workspace_of(target)
    if paths.is_remote(target):  # There are no locks, so what is here may belong to a live run.
        restore(target, f"{workspace}/old")
        yield workspace
        paths.remove(f"{workspace}/old")
        return
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(f"{workspace}/lock").acquire(blocking=False)
    except Timeout:
        raise OSError(f"Another run is writing {target}. Wait for it, or choose another --out.") from None
    with lock:
        try:
            restore(target, f"{workspace}/old")
            for leftover in ("old", "attempts"):
                shutil.rmtree(f"{workspace}/{leftover}", ignore_errors=True)
            yield workspace
        finally:
            if not paths.exists(resume_folder(target)):
                shutil.rmtree(workspace, ignore_errors=True)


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
        if paths.is_pattern(source) and _matches(source, target):
            raise InputError(f"The pattern {source} would read the output {target}. Choose another --out.")
        if target.startswith(f"{source}/"):
            raise InputError(f"The output {target} lies inside the input {source}. Choose another --out.")


def _matches(pattern: str, target: str) -> bool:
    """Whether the target, a folder above it or a file that is in it now is among what the pattern stands for."""
    inside = (info.path.startswith(f"{paths.resolve(target)[1]}/") for info in paths.matching(pattern).values())
    places = (PurePosixPath(target), *PurePosixPath(target).parents)
    return any(place.match(pattern) for place in places) or any(inside)


def _refuse_replacing(target: str, overwrite: bool) -> None:
    present = paths.file_infos(target) if paths.exists(target) else {}
    if not present or UNFINISHED in present:
        return
    if (manifest := read_manifest(target)) is None:
        raise InputError(f"{target} exists, and annocomb did not write it. Choose another --out.")
    if not overwrite:
        raise InputError(f"{target} exists. Pass --overwrite to replace it, or choose another --out.")
    # An object store dates each file by when it was copied into place, which says nothing about edits.
    dated = paths.renames_folders(target)
    finished = paths.file_infos(_manifest_of(target, "" in present))[""].mtime_ns
    for name, info in present.items():
        changed = manifest["files"].get(name) != info.size or (dated and info.mtime_ns > finished + _CLOCK_SLACK_NS)
        if changed and name != MANIFEST and not name.endswith(_DESKTOP_LITTER):
            raise InputError(
                f"{paths.join(target, name)} was added or changed since annocomb wrote it, and --overwrite would "
                "lose it. Move it away, or choose another --out."
            )
