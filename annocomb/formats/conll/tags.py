"""Entities from a tag for each token, in any scheme: IO, IOB1, IOB2, IOE, BIOES, BILOU or BMES."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from annocomb.corpus.document import Entity, Span, Token
from annocomb.formats.reading.record import UNTYPED_ENTITY, Record
from annocomb.formats.reading.source import Source

OUTSIDE = "O"
# What stands where an annotator did not work.
BLANK = frozenset({"_", "?", "-", ""})
OPENED_INSIDE = "Entities that open with I-, read as conlleval does"

_PREFIXED = re.compile(r"([BIESLUM])(?:[-_](.+))?|([bi])-(.+)|(?:(.+)-([BIES]))")
_BEGINS, _ENDS = frozenset("BSU"), frozenset("ESLU")


@lru_cache(4096)
def parsed(tag: str) -> tuple[str, str]:
    """The position in the entity, or '' for a bare type, and the type."""
    if not (found := _PREFIXED.fullmatch(tag)):
        return "", tag
    return (found[1] or found[3] or found[6]).upper(), found[2] or found[4] or found[5] or UNTYPED_ENTITY


def is_prefixed(tag: str) -> bool:
    return bool(parsed(tag)[0])


def runs_in(tags: Sequence[str]) -> list[tuple[int, int, str, bool]]:
    """Each entity's first and last token, its type, and whether it opens with an inside tag."""
    runs: list[tuple[int, int, str, bool]] = []
    open_runs: dict[int, int] = {}  # by layer; bars separate the tags of nested entities
    for number in [number for number, tag in enumerate(tags) if tag != OUTSIDE and tag not in BLANK]:
        tag = tags[number]
        stacked = "|" in tag and all(each == OUTSIDE or is_prefixed(each) for each in tag.split("|"))
        for layer, each in enumerate(tag.split("|") if stacked else (tag,)):
            if each in (OUTSIDE, "o"):
                continue
            position, type = parsed(each)
            run = open_runs.pop(layer, None)
            if run is not None and position not in _BEGINS and runs[run][1:3] == (number - 1, type):
                runs[run] = (runs[run][0], number, type, runs[run][3])
            else:
                run = len(runs)
                runs.append((number, number, type, position == "I"))
            if position not in _ENDS:
                open_runs[layer] = run
    return runs


class Tokenised:
    """A document made of given tokens: spaces between them, and a line for each sentence."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.sentences: list[Span] = []
        self.tokens: list[Token] = []
        self._firsts: list[int] = []

    def add(self, words: Sequence[str], *tags: Sequence[str | None] | None) -> None:
        """A sentence, with its lemmas, parts of speech and chunks where there are any."""
        start = self.sentences[-1].end + 1 if self.sentences else 0
        starts = list(accumulate([len(word) + 1 for word in words], initial=start))
        ends = [position - 1 for position in starts[1:]]
        self._firsts.append(len(self.tokens))
        self.tokens += map(
            Token._make, zip(starts, ends, *(column or [None] * len(words) for column in tags), strict=False)
        )
        self.lines.append(" ".join(words))
        self.sentences.append(Span(start, start + len(self.lines[-1])))

    def record(self, line: int, layers: Sequence[Sequence[Sequence[str]]], source: Source) -> Record:
        """One version, from each layer's tags for each sentence. Blank tags mean that the labels are unknown."""
        record = Record(line, "\n".join(self.lines), sentences=self.sentences, tokens=self.tokens)
        unknown: list[Span] = []
        blanks = inside = 0
        for layer in layers:
            for first, tags in zip(self._firsts, layer, strict=True):
                for start, last, type, opens_inside in runs_in(tags):
                    record.add(Entity(self.tokens[first + start].start, self.tokens[first + last].end, type))
                    inside += opens_inside
                if layer is layers[0] and not BLANK.isdisjoint(tags):
                    blank = ["unknown" if tag in BLANK else OUTSIDE for tag in tags]
                    unknown += [
                        Span(self.tokens[first + a].start, self.tokens[first + b].end) for a, b, *_ in runs_in(blank)
                    ]
                    blanks += len(tags) - blank.count(OUTSIDE)
        source.note(OPENED_INSIDE, line, inside)
        record.annotated = bool(layers) and (blanks < len(self.tokens) or not self.tokens)
        record.unknown = unknown or None
        return record
