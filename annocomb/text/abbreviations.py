"""Abbreviations and their long forms, by the letter matching of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, to_mask

_SHORTEST, _LONGEST = 2, 10
_REACH = 200  # characters before the bracket that a long form may take
# What stands in brackets, up to a comma or semicolon, as in "(IL-2; 5 ng/ml)".
_BRACKETED = re.compile(r"[(\[](?<=\s.)\s?(\w(?:[^()\[\]\n,;]{1,100}+|[,;]\S){1,4}+)[)\],;]")
_CLAUSE_END = re.compile(r"[.;?!] |\n| [(\[]")


class Pairs(NamedTuple):
    """One row a definition, in order of document and position."""

    doc: Ints
    short_start: Ints
    short_end: Ints
    long_start: Ints
    long_end: Ints


def abbreviation_pairs(texts: pa.Array) -> Pairs:
    """Every "long form (short form)" and "short form (long form)" in a column of texts."""
    docs = np.flatnonzero(to_mask(pc.match_substring_regex(texts, r"[(\[]")))
    found = [
        (doc, *pair)
        for doc, text in zip(docs.tolist(), texts.take(docs).to_pylist(), strict=True)
        for pair in definitions(text)
    ]
    return Pairs(*np.array(found, np.int64).reshape(-1, 5).T)


def definitions(text: str) -> Iterator[tuple[int, int, int, int]]:
    """The start and end of each short form, and of its long form."""
    for bracket in _BRACKETED.finditer(text):
        reach = max(0, bracket.start() - _REACH)
        before = text[reach : bracket.start()].rstrip()
        end, inner = reach + len(before), bracket[1].rstrip()
        span = bracket.start(1), bracket.start(1) + len(inner)
        if _may_be_short(inner):
            if length := _long_form_length(inner, before):
                yield *span, end - length, end
        elif before:
            short = before.rsplit(None, 1)[-1]
            if _may_be_short(short) and not short.islower() and _long_form_length(short, inner) == len(inner):
                yield end - len(short), end, *span


def _may_be_short(form: str) -> bool:
    return (
        _SHORTEST <= len(form) <= _LONGEST
        and form.count(" ") < 2
        and form[0].isalnum()
        and form.lower() != form.upper()
    )


def _long_form_length(short: str, before: str) -> int:
    """The length of the shortest end of `before` that has the short form's letters, the first opening a word."""
    letters = list(filter(str.isalnum, short.lower()))
    lower = before.replace("İ", "I").lower()  # the one character whose small form is longer
    position = len(lower)
    for letter in reversed(letters):
        position = lower.rfind(letter, 0, position)
        if position < 0:
            return 0
    while position > 0 and lower[position - 1].isalnum():
        position = lower.rfind(letters[0], 0, position)
    if position < 0:
        return 0
    while position > 1 and lower[position - 1] == "-" and lower[position - 2].isalnum():
        position -= 2  # take the whole of a hyphenated word
        while position > 0 and lower[position - 1].isalnum():
            position -= 1
    long = before[position:]
    words = long.split()
    plausible = len(long) > len(short) and short not in words and len(words) <= min(len(letters) + 5, 2 * len(letters))
    return len(long) if plausible and not _CLAUSE_END.search(long) else 0
