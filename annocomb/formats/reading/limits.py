"""Sizes past which an input is refused. All are far above real use."""

DOCUMENT_CHARACTERS = 20_000_000
DOCUMENT_TOKENS = 4_000_000
DOCUMENT_SPANS = 1_000_000
# For what must be parsed in one piece: a line, a JSON array, a spreadsheet, one document's XML.
PIECE_BYTES = 512 * 2**20
ARCHIVE_DEPTH = 3
_FREE_EXPANSION_BYTES = 64 * 2**20
_EXPANSION_RATIO = 200


class TooLarge(ValueError):
    """An input past a limit."""


def require_within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TooLarge(f"more than {limit:,} {what}, which is the limit. Divide it")


def require_modest_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(_FREE_EXPANSION_BYTES, _EXPANSION_RATIO * packed):
        raise TooLarge(
            f"it unpacks to more than {_EXPANSION_RATIO} times its size, which is the limit. Unpack it first"
        )
