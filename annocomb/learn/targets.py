"""Annotations as label sequences: what each layer of a tagger is trained towards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Floats, Ints, Mask, first_of_each, flatten, group_ids, offsets_of, ranges
from annocomb.corpus.hashing import hash_strings, mix
from annocomb.learn.chain import BEGIN, END, INSIDE, POSITIONS, SINGLE, UNKNOWN
from annocomb.learn.layers import assign_layers
from annocomb.text.tokens import Tokens


class Targets(NamedTuple):
    """The labels that each distinct version gives in one layer."""

    versions: Ints  # document d has the versions from `versions[d]` up to `versions[d + 1]`
    weight: Floats  # those of a document add up to 1
    shift: Ints  # a version's label for token t is `labels[shift[version] + t]`
    labels: Ints
    covers: Mask  # versions x types: outside its entities, a version rules out only the types that it covers
    complete: Mask  # whether it covers all


class Layer(NamedTuple):
    types: tuple[str, ...]
    targets: Targets


class _Spans(NamedTuple):
    version: Ints
    first: Ints  # tokens
    stop: Ints
    kind: Ints  # a position in the list of types, or UNKNOWN

    def take(self, rows: Ints | Mask) -> "_Spans":
        return _Spans(*(column[rows] for column in self))


def layers_of(tokens: Tokens, annotations: Annotations, *, mixed_coverage: bool) -> tuple[list[Layer], dict[str, int]]:
    """The layers to train, and the number of entities that cannot be learnt as they are, by the reason.

    For a learner without `mixed_coverage`, no version covers only some of a layer's types.
    """
    doc, entities = annotations.versions.doc, annotations.entities
    used, kind = np.unique(entities.type.codes, return_inverse=True)
    types = [entities.type.names[code] for code in used]
    covers = annotations.versions.covers(types)
    covers[entities.version, kind] = True
    spans, unrepresented = _on_tokens(tokens, annotations, kind)
    order, copies = _distinct_versions(tokens, doc, types, covers, spans)

    spans = spans.take(copies[spans.version] > 0)
    marked, unknown = spans.take(spans.kind != UNKNOWN), spans.take(spans.kind == UNKNOWN)
    shift = _shifts(tokens, doc)[marked.version]
    share = (copies / np.bincount(doc)[doc])[marked.version]
    may_share = mixed_coverage or bool(covers.all())
    layer = assign_layers(shift + marked.first, shift + marked.stop, marked.kind, share, may_share)
    unrepresented["in rare overlaps"] = int(copies[marked.version[layer < 0]].sum())

    layers = []
    for number in range(layer.max(initial=-1) + 1):
        here = marked.take(layer == number)
        present, kind = np.unique(here.kind, return_inverse=True)
        chosen = order[covers[np.ix_(order, present)].any(axis=1)]
        targets = _targets(tokens, doc, chosen, copies, covers[:, present], here._replace(kind=kind), unknown)
        layers.append(Layer(tuple(types[code] for code in present), targets))
    return layers, {reason: count for reason, count in unrepresented.items() if count}


def _on_tokens(tokens: Tokens, annotations: Annotations, kind: Ints) -> tuple[_Spans, dict[str, int]]:
    """The distinct entities and unknown ranges. An entity that no label sequence can show is an unknown range."""
    versions, entities = annotations.versions, annotations.entities
    first, stop = tokens.overlapping(entities.doc, entities.start, entities.end)
    sentence, start, end = (np.append(column, -1) for column in (tokens.sentence, tokens.start, tokens.end))
    blank = stop <= first
    split = ~blank & (entities.shape > 0)
    crossing = ~blank & ~split & (sentence[first] != sentence[stop - 1])
    usable = ~(blank | split | crossing)
    reasons = {
        "discontinuous": split,
        "across sentences": crossing,
        "without a token": blank,
        "widened to whole tokens": usable & ((start[first] < entities.start) | (end[stop - 1] > entities.end)),
    }
    doubter, doubted = flatten(versions.rows.field("unknown"))
    doubts = tokens.overlapping(versions.doc[doubter], *(doubted.field(name).to_numpy() for name in ("start", "end")))
    both = zip(
        (entities.version, first, stop, np.where(usable, kind, UNKNOWN)),
        (doubter, *doubts, np.full(len(doubter), UNKNOWN)),
        strict=True,
    )
    spans = _Spans(*map(np.concatenate, both))
    spans = spans.take(spans.first < spans.stop)
    distinct = first_of_each(group_ids(spans.version, spans.first, spans.stop, spans.kind + 1))
    return spans.take(distinct), {reason: int(found.sum()) for reason, found in reasons.items()}


def _distinct_versions(
    tokens: Tokens, doc: Ints, types: Sequence[str], covers: Mask, spans: _Spans
) -> tuple[Ints, Ints]:
    """The first of each set of equal versions, ordered by document and content; and how many each stands for."""
    type_keys = hash_strings(types)
    content = (covers * type_keys).sum(axis=1, dtype=np.uint64)
    base, salt = tokens.doc_offsets[doc[spans.version]], np.append(type_keys, np.uint64(1))[spans.kind]
    np.add.at(content, spans.version, mix(mix(salt, spans.first - base), spans.stop - base))
    same = group_ids(doc, np.unique(content, return_inverse=True)[1])
    order, copies = first_of_each(same), np.zeros(len(doc), np.int64)
    copies[order] = np.bincount(same)
    return order, copies


def _shifts(tokens: Tokens, doc: Ints) -> Ints:
    """What to add to a token's row, for each version, to lay the versions' tokens end to end."""
    return offsets_of(np.diff(tokens.doc_offsets)[doc])[:-1] - tokens.doc_offsets[doc]


def _targets(
    tokens: Tokens, doc: Ints, chosen: Ints, copies: Ints, covers: Mask, marked: _Spans, unknown: _Spans
) -> Targets:
    shift = np.zeros(len(doc), np.int64)
    shift[chosen] = _shifts(tokens, doc[chosen])
    labels = np.zeros(np.diff(tokens.doc_offsets)[doc[chosen]].sum(), np.int32)
    unknown = unknown.take(np.isin(unknown.version, chosen))
    labels[ranges(shift[unknown.version] + unknown.first, unknown.stop - unknown.first)] = UNKNOWN
    first, length, base = shift[marked.version] + marked.first, marked.stop - marked.first, 1 + POSITIONS * marked.kind
    labels[ranges(first, length)] = np.repeat(base + INSIDE, length)
    labels[first + length - 1] = base + END
    labels[first] = base + np.where(length == 1, SINGLE, BEGIN)
    weight = copies[chosen] / np.bincount(doc[chosen], copies[chosen])[doc[chosen]]
    versions = offsets_of(np.bincount(doc[chosen], minlength=tokens.documents))
    covers = np.ascontiguousarray(covers[chosen])
    return Targets(versions, weight, shift[chosen], labels, covers, np.asarray(covers.all(axis=1)))
