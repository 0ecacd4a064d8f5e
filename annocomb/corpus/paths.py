"""Local paths and URIs behind one small interface, on `pyarrow.fs`."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fnmatch import fnmatchcase
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from annocomb.corpus.errors import InputError

_WILDCARD = re.compile(r"/[^/]*[*?[]")
_LISTINGS: ContextVar[dict[str, dict[str, fs.FileInfo] | None]] = ContextVar("listings")


def is_remote(location: str) -> bool:
    return "://" in location and not location.startswith("file://")


def absolute(location: str | os.PathLike[str]) -> str:
    """A form that means the same in any working directory, as executors need: an absolute path or a remote URI."""
    location = os.fspath(location)
    if is_remote(location):
        return location.rstrip("/")
    if location.startswith("file:/"):
        location = fs.FileSystem.from_uri(location)[1]
    return Path(os.path.abspath(os.path.expanduser(location))).as_posix()


def resolve(location: str) -> tuple[fs.FileSystem, str]:
    """The file system of a location, and the path within it."""
    if not is_remote(location):
        return fs.LocalFileSystem(), absolute(location)
    try:
        return fs.FileSystem.from_uri(location.replace("s3a://", "s3://", 1))
    except pa.ArrowInvalid as error:
        raise InputError(f"{location}: {error}") from error


def renames_folders(location: str) -> bool:
    """False on object stores, where a folder is only a prefix of its files' names."""
    return resolve(location)[0].type_name in ("local", "hdfs")


def exists(location: str) -> bool:
    system, path = resolve(location)
    return system.get_file_info(path).type != fs.FileType.NotFound


def list_files(location: str) -> dict[str, int]:
    """The size of each file below a folder, by its path relative to the folder, sorted. A file is listed as ''."""
    return {name: info.size for name, info in file_infos(location).items()}


@contextmanager
def listed_once(inputs: Iterable[str]) -> Iterator[None]:
    """Keep the listings of a job's inputs while it runs: each takes seconds for a few hundred thousand files."""
    token = _LISTINGS.set(dict.fromkeys(inputs))
    try:
        yield
    finally:
        _LISTINGS.reset(token)


def file_infos(location: str) -> dict[str, fs.FileInfo]:
    listings = _LISTINGS.get(None) or {}
    listing = listings.get(location) or _listing(location)
    if location in listings:
        listings[location] = listing
    return listing


def _listing(location: str) -> dict[str, fs.FileInfo]:
    system, path = resolve(location)
    info = system.get_file_info(path)
    if info.type == fs.FileType.NotFound:
        raise InputError(f"{location}: no such file or folder.")
    if info.is_file:
        return {"": info}
    found = system.get_file_info(fs.FileSelector(path, recursive=True))
    by_name = {info.path[len(path) :].lstrip("/"): info for info in found if info.is_file}
    return {name: by_name[name] for name in sorted(by_name)}


def is_pattern(location: str) -> bool:
    return bool(_WILDCARD.search(location)) and not exists(location)


def matching(location: str) -> dict[str, fs.FileInfo]:
    """The files that a job may read, given this location or pattern; none if there is no such place."""
    if not (wildcard := _WILDCARD.search(location)) or exists(location):
        return file_infos(location) if exists(location) else {}
    root, pattern = location[: wildcard.start()] or "/", location[wildcard.start() + 1 :].replace("**/", "*") + "*"
    return {name: info for name, info in matching(root).items() if fnmatchcase(name, pattern)}


def join(folder: str, relative: str) -> str:
    return f"{folder}/{relative}" if relative else folder


def is_hidden(relative: str) -> bool:
    """Whether Spark and pyarrow pass over this file when they read its folder."""
    return relative.startswith((".", "_")) or "/." in relative or "/_" in relative


def open_input(location: str) -> pa.NativeFile:
    system, path = resolve(location)
    return system.open_input_file(path)


def open_output(location: str) -> pa.NativeFile:
    """Open a file for writing, with the folders above it. Its name does not imply compression."""
    system, path = resolve(location)
    system.create_dir(path.rpartition("/")[0] or "/")
    return system.open_output_stream(path, compression=None)


def read_bytes(location: str) -> bytes:
    with open_input(location) as file:
        return file.read()


def write_bytes(location: str, content: bytes) -> None:
    with open_output(location) as file:
        file.write(content)


def move(source: str, target: str) -> None:
    system, path = resolve(source)
    destination = resolve(target)[1]
    system.create_dir(destination.rpartition("/")[0] or "/")
    system.move(path, destination)


def remove(location: str) -> None:
    """Delete a file or a folder, if it is there."""
    system, path = resolve(location)
    kind = system.get_file_info(path).type
    if kind == fs.FileType.Directory:
        system.delete_dir(path)
    elif kind == fs.FileType.File:
        system.delete_file(path)
