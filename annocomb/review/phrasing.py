"""The cells of the queue that people read."""

import re

from annocomb.combine.consensus.rivals import NOTHING, SAME
from annocomb.combine.decisions import Mention
from annocomb.corpus.document import Span

_CONTEXT = 60  # characters on either side
_NAMES_SHOWN = 8


def reason(sayings: list[str], extents: list[int], kept: bool) -> str:
    votes, voices = sayings.count("yes"), len(sayings)
    if not votes:
        blank = all(extent == NOTHING for extent in extents)
        return "Possible miss: only the tagger finds it." if blank else "The tagger reads this place differently."
    if votes == voices:
        return "Nobody objects, but it is unlike what is marked elsewhere."
    rivals = {extent for saying, extent in zip(sayings, extents, strict=True) if saying != "yes"} - {NOTHING}
    if rivals:
        cause = "Disputed boundary or direction" if rivals - {SAME} else "Disputed type"
    else:
        cause = "Disputed" if kept else "Possible miss"
    return f"{cause}: {votes} of {voices} marked this."


def who_said_what(annotators: list[str], sayings: list[str]) -> str:
    groups: dict[str, list[str]] = {}
    for annotator, saying in sorted(zip(annotators, sayings, strict=True)):
        groups.setdefault(saying, []).append(annotator)
    return "; ".join(
        ", ".join(names[:_NAMES_SHOWN])
        + (f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else "")
        + f": {saying}"
        for saying, names in sorted(groups.items(), key=lambda group: (group[0] != "yes", group[0] == "nothing"))
    )


def shown(text: str, mention: Mention) -> str:
    return " … ".join(_shortened(text[start:end]) for start, end in mention.spans)


def in_context(text: str, spans: list[Span]) -> str:
    """The passage on one line, with the spans in double brackets."""
    parts, position = [text[max(spans[0].start - _CONTEXT, 0) : spans[0].start]], spans[0].start
    for start, end in spans:
        if end > position:
            parts += [_shortened(text[position:start]), "[[", _shortened(text[max(start, position) : end]), "]]"]
            position = end
    return re.sub(r"\s+", " ", "".join([*parts, text[position : position + _CONTEXT]])).strip()


def _shortened(text: str) -> str:
    return re.sub(r"\s+", " ", text if len(text) < 3 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}")
