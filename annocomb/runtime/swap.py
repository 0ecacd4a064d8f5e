"""Putting a finished output in its target's place, as safely as the file system allows."""

import ctypes
import os
import sys

from annocomb.corpus import paths

# Present in a folder on an object store while its files are being replaced.
UNFINISHED = "_UNFINISHED"

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def swap(staging: str, target: str, aside: str) -> None:
    """Whatever was at `target` ends up at `staging` or `aside`, or is deleted."""
    if not paths.renames_folders(target):
        _publish_files(staging, target)
    elif not paths.exists(target):
        paths.move(staging, target)
    elif paths.is_remote(target) or not _exchange(staging, target):
        paths.move(target, aside)
        try:
            paths.move(staging, target)
        finally:
            restore(target, aside)


def restore(target: str, aside: str) -> None:
    """Undo a swap that ended between its two renames."""
    if paths.exists(aside) and not paths.exists(target):
        paths.move(aside, target)


def _exchange(first: str, second: str) -> bool:
    """Trade two paths in one atomic step, which Linux can do on local file systems. False if it was not done."""
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "renameat2"):
        return False
    return libc.renameat2(_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE) == 0


def _publish_files(staging: str, target: str) -> None:
    """Object stores copy a file at a time. A marker tells readers that the folder is not whole meanwhile."""
    new = paths.list_files(staging)
    old = paths.list_files(target) if paths.exists(target) else {}
    if "" not in new:
        paths.write_bytes(f"{target}/{UNFINISHED}", b"")
    for name in old.keys() - new.keys() - {UNFINISHED}:
        paths.remove(paths.join(target, name))
    for name in new:
        paths.move(paths.join(staging, name), paths.join(target, name))
    if "" not in new:
        paths.remove(f"{target}/{UNFINISHED}")
