"""Agreement on tokens, corrected for chance: Cohen's kappa, Fleiss' kappa and Krippendorff's alpha.

A token's label is the set of types that a version puts on it. Only marked tokens are visited; the others are counted.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints, Mask, Names, first_of_each, group_ids, ranges
from annocomb.corpus.counts import Counts, add_counts, summed, tally
from annocomb.corpus.hashing import hash_strings
from annocomb.measures.matching import Matching, Side
from annocomb.measures.pairs import Pairs
from annocomb.measures.resampling import defined, ratio
from annocomb.measures.spans import Spans
from annocomb.measures.tokens import TokenMarks
from annocomb.text.tokens import Tokens

_UNMARKED = ""


def chance_counts(annotations: Annotations, pairs: Pairs, tokens: Tokens, marks: TokenMarks) -> Counts:
    """Every document has at least two versions."""
    rated = _known_to_all(annotations, tokens)
    versions = annotations.versions
    lacking = np.zeros((annotations.documents, len(marks.type.names)), bool)
    lacker, kind = np.nonzero(~versions.covers(marks.type.names))
    lacking[versions.doc[lacker], kind] = True
    kept = rated[marks.token] & ~lacking[versions.doc[marks.version], marks.type.codes]
    version, token, label = _labels(TokenMarks(marks.version[kept], marks.token[kept], marks.type[kept]))
    size = np.diff(tokens.doc_offsets) - np.bincount(tokens.doc[~rated], minlength=annotations.documents)

    def by_pair(group: slice) -> Counts:
        first, second = pairs.first[group], pairs.second[group]
        matching = Matching(Side.of(version, first), Side.of(version, second)).joined_where_equal(token)
        return _pair_counts(matching, label, versions.annotator, size[versions.doc[first]])

    raters = np.bincount(versions.doc, minlength=annotations.documents)
    return add_counts(map(by_pair, pairs.groups(version))) | _pooled_counts(raters, size, tokens.doc, token, label)


def _known_to_all(annotations: Annotations, tokens: Tokens) -> Mask:
    unknown = Spans.of_lists(annotations.versions.rows.field("unknown"))
    rated = np.ones(len(tokens), bool)
    if len(unknown.group):
        first, stop = tokens.overlapping(annotations.versions.doc[unknown.group], unknown.start, unknown.end)
        rated[ranges(first, np.maximum(stop - first, 0))] = False
    return rated


def _labels(marks: TokenMarks) -> tuple[Ints, Ints, Names]:
    """Each version's marked tokens, with a name for the set of types on each."""
    starts = np.flatnonzero(np.diff(marks.version, prepend=-1) | np.diff(marks.token, prepend=-1))
    sets, label = np.unique(
        np.add.reduceat(hash_strings(marks.type.names)[marks.type.codes], starts), return_inverse=True
    )
    return marks.version[starts], marks.token[starts], Names(label + 1, (_UNMARKED, *map("{:016x}".format, sets)))


def _pair_counts(matching: Matching, label: Names, annotator: Names, size: Ints) -> Counts:
    first, second = matching.sides
    shared = np.flatnonzero(first.matched)
    ours, theirs = label.codes[matching.rows(shared)]
    marked = [np.bincount(side.pair, minlength=len(size)) for side in matching.sides]
    both, alike = (np.bincount(first.pair[rows], minlength=len(size)) for rows in (shared, shared[ours == theirs]))
    names = {"first": annotator[first.version], "second": annotator[second.version]}

    pair = np.concatenate([first.pair, second.pair, np.arange(len(size))])
    codes = np.concatenate([label.codes[first.row], label.codes[second.row], np.zeros(len(size), np.int64)])
    is_ours = np.arange(len(first.row) + len(second.row)) < len(first.row)
    return {
        "token_pairs": tally(names, tokens=size, agreed=size - marked[0] - marked[1] + both + alike),
        "token_margins": tally(
            {key: column[pair] for key, column in names.items()} | {"label": Names(codes, label.names)},
            ours=np.append(is_ours, size - marked[0]),
            theirs=np.append(~is_ours, size - marked[1]),
        ),
    }


def _pooled_counts(raters: Ints, size: Ints, token_doc: Ints, token: Ints, label: Names) -> Counts:
    """For each number of raters and label: its uses, and the ordered pairs of raters who share it on a token."""
    choice = group_ids(token, label.codes)
    chosen, votes = first_of_each(choice), np.bincount(choice)
    starts = np.flatnonzero(np.diff(token[chosen], prepend=-1))
    marked_doc = token_doc[token[chosen[starts]]]
    untouched = size - np.bincount(marked_doc, minlength=len(size))

    doc = np.concatenate([token_doc[token[chosen]], marked_doc, np.arange(len(size))])
    votes = np.concatenate([votes, raters[marked_doc] - np.add.reduceat(votes, starts), raters])
    repeats = np.append(np.ones(len(doc) - len(size), np.int64), untouched)
    codes = np.append(label.codes[chosen], np.zeros(len(doc) - len(chosen), np.int64))
    keys: dict[str, Any] = {"raters": raters[doc], "label": Names(codes, label.names)}
    return {"token_labels": tally(keys, uses=votes * repeats, agreeing=votes * (votes - 1) * repeats)}


def cohens_kappas(counts: Counts) -> dict[tuple[str, str], float | None]:
    pairs, margins = counts["token_pairs"], counts["token_margins"]
    tokens, agreed = (pairs[name].to_numpy().astype(float) for name in ("tokens", "agreed"))
    pair = group_ids(*(Names.of(margins[name].combine_chunks()).codes for name in ("first", "second")))
    coinciding = np.bincount(pair, margins["ours"].to_numpy().astype(float) * margins["theirs"].to_numpy())
    kappa = ratio(agreed * tokens - coinciding, tokens**2 - coinciding)
    names = zip(pairs["first"].to_pylist(), pairs["second"].to_pylist(), strict=True)
    return dict(zip(names, map(defined, kappa), strict=True))


def pooled_coefficients(counts: Counts) -> dict[str, float | None]:
    """Fleiss' kappa, in which each token weighs alike however many rated it, and Krippendorff's nominal alpha."""
    table: pa.Table = counts["token_labels"]
    raters, uses, agreeing = (table[name].to_numpy().astype(float) for name in ("raters", "uses", "agreeing"))
    totals = summed(table, by=["label"])["uses"].to_numpy().astype(float)
    if np.count_nonzero(totals) < 2:
        return {"fleiss_kappa": None, "krippendorff_alpha": None}
    tokens, ratings = (uses / raters).sum(), uses.sum()
    observed = (agreeing / (raters * (raters - 1))).sum() / tokens
    expected = ((np.bincount(Names.of(table["label"].combine_chunks()).codes, uses / raters) / tokens) ** 2).sum()
    disagreeing = ratings - (agreeing / (raters - 1)).sum()
    return {
        "fleiss_kappa": float((observed - expected) / (1 - expected)),
        "krippendorff_alpha": float(1 - (ratings - 1) * disagreeing / (ratings**2 - (totals**2).sum())),
    }
