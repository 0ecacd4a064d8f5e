"""Keeping the start of the command's own process short."""

import sys
from importlib.abc import MetaPathFinder

import pyarrow as pa


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ImportError(name)


def keep_pandas_out_of_pyarrow() -> None:
    """pyarrow imports pandas for its first array, only to see whether it was given a Series.

    That takes longer than a small job does. Once it has failed, pyarrow tries again only when it needs pandas.
    """
    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
