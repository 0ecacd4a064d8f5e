"""Comparing the mention that a file stores with the text at its offsets."""

import re
from difflib import SequenceMatcher

from annocomb.corpus.document import Entity
from annocomb.formats.reading.offsets import converted_entity, without_spaces

# How far a span may move. A dropped section label, such as "UNASSIGNED: ", shifts offsets by about this much.
NEAR = 15
_COMPARED_CHARACTERS = 200
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# Scripts from Thai and from CJK onwards do not put spaces between words.
_WORD_PAIR = re.compile(r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff]{2}")


def covered(text: str, entity: Entity) -> str:
    if entity.fragments:
        return " ".join([text[start:end] for start, end in entity.fragments])
    return text[entity.start : entity.end]


def is_inside(text: str, entity: Entity) -> bool:
    return all(0 <= start < end <= len(text) for start, end in entity.spans)


def equal_but_for_form(mention: str, found: str) -> bool:
    return mention == found or without_spaces(mention).casefold() == without_spaces(found).casefold()


def cuts_a_word(text: str, entity: Entity) -> bool:
    return any(edge > 0 and _WORD_PAIR.match(text, edge - 1) for edge in (entity.start, entity.end))


def shifts_to(text: str, entity: Entity, mention: str) -> list[int]:
    """The small shifts that would put the entity on its mention."""
    shifts = []
    first = mention[: entity.spans[0].end - entity.spans[0].start]
    limit = entity.spans[0].end + NEAR
    position = text.find(first, max(entity.spans[0].start - NEAR, 0), limit)
    while position >= 0:
        shift = position - entity.spans[0].start
        if " ".join([text[start + shift : end + shift] for start, end in entity.spans]).strip() == mention:
            shifts.append(shift)
        position = text.find(first, position + 1, limit)
    return shifts


def shifted(entity: Entity, shift: int) -> Entity:
    return converted_entity(entity, lambda start, end: (start + shift, end + shift))


def resembles(mention: str, found: str) -> bool:
    """Whether one could be a normalised form of the other: another spelling, an abbreviation or its long form."""
    short, long = sorted(
        (_NOT_ALPHANUMERIC.sub("", each[:_COMPARED_CHARACTERS]).casefold() for each in (mention, found)), key=len
    )
    if not short:
        return False
    letters = iter(long)
    abbreviates = short[0] == long[0] and all(letter in letters for letter in short)
    return abbreviates or short in long or SequenceMatcher(None, short, long).ratio() >= 0.6
