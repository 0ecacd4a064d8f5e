"""What a user can say about an export. Whatever is left unsaid is inferred."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from annocomb.corpus import paths
from annocomb.corpus.errors import InputError, require_choice
from annocomb.formats.reading.names import LAYOUT_FILE

ROLES = (
    *("id", "text", "annotator", "split", "spans", "start", "end", "type", "mention"),
    *("token", "tag", "lemma", "pos", "chunk"),
)
_SYNONYMS = {"doc": "id", "doc_id": "id", "label": "type", "tokens": "token", "tags": "tag"}


@dataclass(frozen=True)
class Options:
    format: str | None = None
    annotator: tuple[str, ...] = ()  # one name for all sources, or one for each
    split: str | None = None  # "none" for no split
    reference: tuple[str, ...] | None = None  # the annotators whose versions are references
    layout: str | None = None  # such as "{annotator}/{doc}"
    join: str | None = None  # "id" or "text"
    columns: tuple[tuple[str, str], ...] = ()  # a role, and the column or field that plays it
    tag_names: tuple[str, ...] = ()  # the tags that the numbers 0, 1, ... stand for
    layers: tuple[str, ...] = ()  # the WebAnno or UIMA layers that hold entities
    skip_bad: bool = False

    @classmethod
    def parsed(cls, sources: int, skip_bad: bool, **said: Any) -> "Options":
        """From the values of the command line's options."""
        annotator = tuple(name.strip() for name in said.pop("annotator", None) or ())
        if len(annotator) not in (0, 1, sources) or not all(annotator):
            raise InputError(f"Give --annotator a name once, or once for each of the {sources} sources.")
        columns = []
        for pair in said.pop("columns", None) or ():
            role, _, column = (part.strip() for part in pair.partition("="))
            if not column:
                raise InputError(f"--columns takes pairs such as type=Category, not '{pair}'.")
            columns.append((require_choice(_SYNONYMS.get(role, role), ROLES, "role in --columns"), column))
        if said.get("reference") == ("none",):
            said["reference"] = ()
        given = {name: value for name, value in said.items() if value is not None}
        return cls(annotator=annotator, columns=tuple(columns), skip_bad=skip_bad, **given)


def with_stored_layout(options: Options, sources: Sequence[str]) -> Options:
    stored = f"{sources[0]}/{LAYOUT_FILE}"
    if options.layout or options.annotator or len(sources) > 1 or not paths.exists(stored):
        return options
    return replace(options, layout=paths.read_bytes(stored).decode("utf-8-sig", "replace").strip())
