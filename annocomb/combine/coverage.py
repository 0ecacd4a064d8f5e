"""How many versions cover each stretch of text."""

from dataclasses import dataclass

import numpy as np

from annocomb.corpus.arrays import Ints, Mask, first_of_each, group_ids, ranges
from annocomb.measures.spans import Spans


@dataclass(frozen=True)
class Coverage:
    segments: Spans  # the covered text, cut at every start and end; in order
    segment: Ints  # each segment with each version that covers it, once
    version: Ints

    @classmethod
    def of(cls, version: Ints, spans: Spans) -> "Coverage":
        start, end = _on_one_line(spans)
        cuts = np.unique(np.concatenate([start, end]))
        first = np.searchsorted(cuts, start)
        count = np.maximum(np.searchsorted(cuts, end) - first, 0)
        cut, segment = np.unique(ranges(first, count), return_inverse=True)
        version = np.repeat(version, count)
        once = first_of_each(group_ids(segment, version))
        group, offset = np.divmod(cuts, 2**32)
        return cls(Spans(group[cut], offset[cut], offset[cut + 1]), segment[once], version[once])

    @property
    def depth(self) -> Ints:
        return np.bincount(self.segment)

    def runs(self, chosen: Mask) -> Spans:
        """The chosen segments, with those that touch joined."""
        segments = self.segments.take(chosen)
        start, end = _on_one_line(segments)
        opens = start != np.roll(end, 1)
        return Spans(segments.group[opens], segments.start[opens], segments.end[np.roll(opens, -1)])


def _on_one_line(spans: Spans) -> tuple[Ints, Ints]:
    """Starts and ends with the groups laid out one after another."""
    base = spans.group.astype(np.int64) << 32
    return base + spans.start, base + spans.end
