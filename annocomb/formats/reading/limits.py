"""Sizes past which an input is refused. All are far above real use."""

DOCUMENT_CHARACTERS = 20_000_000
DOCUMENT_TOKENS = 4_000_000
DOCUMENT_SPANS = 1_000_000
# For what must be parsed in one piece: a line, a JSON array, a spreadsheet, one document's XML.
PIECE_BYTES = 512 * 2**20
ARCHIVE_DEPTH = 3
_FREE_EXPANSION_BYTES = 64 * 2**20
_EXPANSION_RATIO = 200


def require_within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(f"more than {limit:,} {what}, which is the limit. Divide it")


def is_modest_expansion(packed: int, unpacked: int) -> bool:
    return unpacked <= max(_FREE_EXPANSION_BYTES, _EXPANSION_RATIO * packed)


def require_modest_expansion(packed: int, unpacked: int) -> None:
    if not is_modest_expansion(packed, unpacked):
        raise ValueError(
            f"it unpacks to more than {_EXPANSION_RATIO} times its size, which is the limit. Unpack it first"
        )
