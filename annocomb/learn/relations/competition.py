"""The features of the second pass, in which a pair is weighed against those that compete with it or repeat it."""

from collections.abc import Iterator

import numpy as np

from annocomb.corpus.arrays import Floats, Ints, group_ids
from annocomb.learn.relations.candidates import Candidates
from annocomb.learn.relations.layout import Mentions
from annocomb.learn.relations.maxent import Block, block, sigmoid

_CLEAR_LEAD = 3.0


def competition(mentions: Mentions, pairs: Candidates, logits: Floats) -> Iterator[Block]:
    """Each measure has a weight that all relation types share, and one for each type."""
    rows = np.arange(len(pairs))
    for name, value in _measures(mentions, pairs, logits):
        yield block(name, rows, np.zeros_like(pairs.relation), value=value)
        yield block(name, rows, pairs.relation, value=value)


def _measures(mentions: Mentions, pairs: Candidates, logits: Floats) -> Iterator[tuple[str, Floats]]:
    kind, name, slot = group_ids(pairs.relation), mentions.namesakes, mentions.listed.slot
    yield "bias", np.ones(len(pairs))
    yield "own", logits / 2

    # Each pair stands twice, under its head and under its tail. The two roles are one in a symmetric relation.
    entity, partner = np.append(pairs.head, pairs.tail), np.append(pairs.tail, pairs.head)
    role = np.append(2 * kind, 2 * kind + ~pairs.symmetric)
    for what, group in (("any", group_ids(entity, role)), ("namesake", group_ids(entity, name[partner], role))):
        for end, best in zip(("head", "tail"), np.split(_best_other(group, np.tile(logits, 2)), 2), strict=True):
            yield from _against(f"{end} with {what}", logits, best)

    swap = pairs.symmetric & (name[pairs.head] > name[pairs.tail])
    names = group_ids(name[np.where(swap, pairs.tail, pairs.head)], name[np.where(swap, pairs.head, pairs.tail)], kind)
    yield from _against("same names", logits, _best_other(names, logits))
    for what, group in (("names", names), ("lists", group_ids(slot[pairs.head], slot[pairs.tail], kind))):
        yield f"mean of the same {what}", (np.bincount(group, logits) / np.bincount(group))[group] / 3


def _against(name: str, logits: Floats, best: Floats) -> Iterator[tuple[str, Floats]]:
    alone = np.isinf(best)
    lead = np.where(alone, 0, np.clip((logits - best) / _CLEAR_LEAD, -1, 1))
    yield f"{name}: none", alone.astype(float)
    yield f"{name}: best", sigmoid(best)
    yield f"{name}: ahead", np.maximum(lead, 0)
    yield f"{name}: behind", np.minimum(lead, 0)


def _best_other(group: Ints, logits: Floats) -> Floats:
    """The highest logit among the other rows of each row's group, or minus infinity."""
    best, second = np.full((2, len(group)), -np.inf)
    np.maximum.at(best, group, logits)
    leads = logits == best[group]
    np.maximum.at(second, group[~leads], logits[~leads])
    return np.where(leads & (np.bincount(group, leads)[group] == 1), second[group], best[group])
