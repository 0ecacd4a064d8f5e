"""What the names of folders and files say about splits, references and annotators."""

import re
from collections.abc import Collection, Iterable

from annocomb.corpus.errors import InputError
from annocomb.corpus.splits import SPLIT_BY_NAME
from annocomb.formats.writing.names import name_in

# A file at the top of an export that holds its --layout, so that every job can read the export as it is.
LAYOUT_FILE = ".layout"
NO_SPLIT = "none"
# These two are also said of annotators who practise, so in a path they name splits only beside another split.
_SPLITS = {word: split for word, split in SPLIT_BY_NAME.items() if word not in ("training", "testing")}
_REFERENCES = {"gold", "goldstandard", "reference", "curated", "curation", "reviewed", "adjudicated", "groundtruth"}
_BESIDE_A_REFERENCE = {"standard", "user", "set", "labels", "annotations", "final"}
_NEGATIONS = {"not", "non", "un", "no", "pre", "before", "to", "for"}
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+")
_EXTENSIONS = re.compile(
    r"(?<=.)(?:\.(?:txt|jsonl?|ndjson|xml|xmi|bioc\w*|pubtator|conll\w*|i?ob2?|bio|[ct]sv|xlsx?|ods|parquet|eval))+$",
    re.I,
)


def _words(name: str) -> list[str]:
    joined = re.sub(r"(?i)(dev|ground)[-_ ]?(test|truth)", lambda found: (found[1] + found[2]).lower(), name)
    return [word.lower() for word in _WORD.findall(joined)]


def split_words(paths: Iterable[str]) -> dict[str, str]:
    """The words that name splits in an export with these paths."""
    return SPLIT_BY_NAME if len({split_of(path, SPLIT_BY_NAME) for path in paths} - {None}) > 1 else _SPLITS


def split_of(path: str, words: dict[str, str]) -> str | None:
    """The innermost name decides. The outermost folder is wherever the user keeps things, and must be the bare word."""
    outermost, *inner = path.split("/")
    for name in reversed(inner):
        if splits := {words[word] for word in _words(name) if word in words}:
            return splits.pop() if len(splits) == 1 else None
    return words.get(outermost.lower())


def is_a_split(name: str) -> bool:
    return name.lower() in _SPLITS


def names_a_reference(name: str) -> bool:
    """For a file or a folder, such as gold-half.jsonl."""
    words = _words(name)
    return any(word.rstrip("0123456789") in _REFERENCES for word in words) and _NEGATIONS.isdisjoint(words)


def is_a_reference(annotator: str) -> bool:
    """Stricter, since a person may be called Gold."""
    words = {word.rstrip("0123456789") for word in _words(annotator)} - {""}
    return names_a_reference(annotator) and words <= _REFERENCES | _BESIDE_A_REFERENCE


def bare(name: str, splits: Collection[str] = ()) -> str:
    """A file's name without its extensions, and without the words for splits; this may leave nothing."""
    pieces = re.split(r"(?=[-_. ])", _EXTENSIONS.sub("", name))
    kept = [piece for piece in pieces if piece.lstrip("-_. ").lower() not in splits]
    return "".join(kept) if len(kept) == len(pieces) else "".join(kept).lstrip("-_. ")


class Layout:
    """A pattern such as `{split}/{annotator}/{doc}`, for the end of a path without its extension."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        pieces = re.split(r"(\{\w*\}|\*)", pattern.strip("/"))
        self.roles = [piece[1:-1] for piece in pieces[1::2] if piece != "*"]
        if not self.roles or not set(self.roles) <= {"annotator", "doc", "split"}:
            raise InputError(
                f"--layout takes {{annotator}}, {{doc}}, {{split}} and *, "
                f"as in '{{annotator}}/*/{{doc}}'; not '{pattern}'."
            )
        parts = [
            re.escape(piece) if number % 2 == 0 else "[^/]*" if piece == "*" else "([^/]+)"
            for number, piece in enumerate(pieces)
        ]
        self._regex = re.compile("".join(parts))
        self._has_extension = "." in pieces[-1]
        self._levels = pattern.strip("/").count("/") + 1

    def read(self, path: str) -> dict[str, str] | None:
        """The value of each role. One that occurs twice has its values joined by a slash."""
        end = "/".join(path.rsplit("/", self._levels)[-self._levels :])
        stem, _, extension = end.rpartition(".")
        found = self._regex.fullmatch(end if self._has_extension or not stem or "/" in extension else stem)
        if not found:
            return None
        values: dict[str, str] = {}
        for role, value in zip(self.roles, map(name_in, found.groups()), strict=True):
            values[role] = f"{values[role]}/{value}" if role in values else value
        return values
