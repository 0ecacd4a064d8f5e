"""The characters of many strings as one array, and the classes that tokens and word shapes are made of."""

import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from annocomb.corpus.arrays import Ints, offsets_of

Codes = NDArray[np.uint32]
Classes = NDArray[np.uint8]

# UNSPACED is a letter of a script that puts no spaces between words. A MARK belongs to the character before it.
SPACE, LINE_END, SYMBOL, UNSPACED, MARK, DIGIT, LOWER, UPPER, CASELESS = range(9)

_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH", "THAI", "LAO", "KHMER", "MYANMAR")
_BY_CATEGORY = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Mn": MARK, "Mc": MARK, "Me": MARK, "Cc": SPACE}
_BY_CHARACTER = {
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", LINE_END),
    **dict.fromkeys("\u200b\u200e\u200f\ufeff", SPACE),
    **dict.fromkeys("\u00ad\u200c\u200d\u2060", MARK),  # soft hyphen and joiners stand inside words
}


def utf8_bytes(strings: pa.Array) -> NDArray[np.uint8]:
    """The bytes of all strings, one after another, without a copy."""
    if not len(strings):
        return np.zeros(0, np.uint8)
    _, offsets, data = strings.buffers()
    width = np.int64 if pa.types.is_large_string(strings.type) else np.int32
    bounds = np.frombuffer(offsets, width, len(strings) + 1, strings.offset * np.dtype(width).itemsize)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def code_points(strings: pa.Array) -> tuple[Codes, Ints]:
    """The code points of all strings, one after another, and where each string starts and the last one ends."""
    codes = np.frombuffer(str(utf8_bytes(strings).data, "utf-8").encode("utf-32-le"), np.uint32)
    return codes, offsets_of(pc.utf8_length(strings).to_numpy())


def classes_of(codes: Codes) -> Classes:
    table = np.zeros(int(codes.max(initial=127)) + 1, np.uint8)
    present = [*range(128), *np.unique(codes[codes > 127]).tolist()]
    table[present] = [_class_of(chr(code)) for code in present]
    return table[codes]


@cache
def _class_of(character: str) -> int:
    category = unicodedata.category(character)
    if character in _BY_CHARACTER:
        return _BY_CHARACTER[character]
    if character.isspace():
        return SPACE
    if category in ("Lo", "Lm"):
        return UNSPACED if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else CASELESS
    return _BY_CATEGORY.get(category, SYMBOL)
