"""From the added-up counts of agreement to scores and intervals."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.counts import Counts, summed
from annocomb.measures.agreement import COMBINED, RELATIONS
from annocomb.measures.chance import cohens_kappas, pooled_coefficients
from annocomb.measures.findings import Findings
from annocomb.measures.matching import EXACT, OVERLAP, TOKEN
from annocomb.measures.pairs import ENTITY_KINDS, RELATION_KINDS
from annocomb.measures.resampling import defined, ratio
from annocomb.measures.subgroups import by_bucket, intervals
from annocomb.measures.suspects import look_copied

Row = dict[str, Any]

_NO_SCORE: Row = {"matched": 0, "total": 0, "f1": None, "low": None, "high": None}


def summary(findings: Findings, match: str, seed: int, asked_types: Sequence[str] = ()) -> dict[str, Any]:
    """What `agreement --json` prints. Each of `asked_types` gets a row, even if nobody used it."""
    counts = findings.counts
    (overview,) = counts["overview"].to_pylist()
    overall = _scores(counts["types"], "measure", seed)
    by_measure = {
        name: _scores(counts["types"].filter(pc.equal(counts["types"]["measure"], name)), "type", seed)
        for name in (match, RELATIONS, COMBINED)
    }
    by_type = dict.fromkeys(asked_types, _NO_SCORE) | by_measure[match]
    kappa = "token_pairs" in counts
    matchings = [EXACT, OVERLAP, *([TOKEN] if kappa or match == TOKEN else [])]
    pairs = counts["pairs"].to_pylist()
    return {
        "entities": overall.get(match, _NO_SCORE),
        RELATIONS: overall.get(RELATIONS, _NO_SCORE),
        COMBINED: overall.get(COMBINED, _NO_SCORE),
        "match": match,
        "by_match": {name: overall.get(name, _NO_SCORE) for name in matchings},
        **(pooled_coefficients(counts) if kappa else {}),
        "documents": overview["documents"],
        "shared_documents": overview["shared"],
        "pairs": sum(pair["documents"] for pair in pairs),
        "annotators": counts["names"]["annotator"].to_pylist(),
        "left_out": {name: overview[name] for name in ("references", "unfinished")},
        "by_type": [{"type": name, **by_type[name]} for name in sorted(by_type)],
        "by_relation_type": [
            {"type": name, **score, **{f"combined_{key}": by_measure[COMBINED][name][key] for key in ("total", "f1")}}
            for name, score in by_measure[RELATIONS].items()
        ],
        "by_pair": _by_pair(pairs, cohens_kappas(counts) if kappa else None),
        "by_annotator": _by_annotator(counts, seed),
        "worst_documents": findings.documents,
        "disagreements": _disagreements(counts["entity_kinds"], ENTITY_KINDS),
        "relation_disagreements": _disagreements(counts["relation_kinds"], RELATION_KINDS),
        "confusions": sorted(counts["confusions"].to_pylist(), key=lambda row: -row["count"]),
        "attributes": [
            {"of": name, **row, "agreement": row["agreed"] / row["either"]}
            for name, table in (("entities", "entity_attributes"), (RELATIONS, "relation_attributes"))
            for row in counts[table].to_pylist()
        ],
        "copied": [
            {key: pair[key] for key in ("first", "second", "identical", "documents")}
            for pair in pairs
            if look_copied(pair)
        ],
        "abandoned": {
            "count": sum(counts["abandoned"]["count"].to_pylist()),
            "first": [{"doc_id": doc_id, "annotator": annotator} for doc_id, annotator in findings.abandoned],
        },
        "examples": findings.passages,
    }


def _score(agreed: int, total: int) -> Row:
    return {"matched": agreed // 2, "total": total, "f1": agreed / total if total else None}


def _scores(table: pa.Table, key: str, seed: int) -> dict[str, Row]:
    """For each value of a column, its F1 with an interval from resampling the buckets of documents."""
    names, counts = by_bucket(table, key, ("agreed", "total"))
    bounds = intervals(counts, lambda draws: ratio(draws[..., 0], draws[..., 1]), seed)
    return {
        name: _score(*totals) | {"low": low, "high": high}
        for name, totals, (low, high) in zip(names, counts.sum(0).tolist(), bounds, strict=True)
    }


def _by_pair(pairs: list[Row], kappas: dict[tuple[str, str], float | None] | None) -> list[Row]:
    return [
        {key: pair[key] for key in ("first", "second", "documents")}
        | _score(pair["agreed"], pair["total"])
        | {"relations_f1": _score(pair["relations_agreed"], pair["relations_total"])["f1"]}
        | ({} if kappas is None else {"cohen_kappa": kappas[pair["first"], pair["second"]]})
        | {"identical": pair["identical"]}
        for pair in pairs
    ]


def _by_annotator(counts: Counts, seed: int) -> list[Row]:
    """The lowest first. `marks` is how much an annotator marks for each annotation that the others do."""
    scores = _scores(counts["annotators"], "annotator", seed)
    given_up = {row["annotator"]: row["count"] for row in counts["abandoned"].to_pylist()}
    rows = [
        {"annotator": row["annotator"], "documents": row["documents"], **scores[row["annotator"]]}
        | {"marks": defined(ratio(row["own"], row["total"] - row["own"]))}
        | {"abandoned": given_up.get(row["annotator"], 0)}
        for row in summed(counts["annotators"], ["annotator"]).to_pylist()
    ]
    return sorted(rows, key=lambda row: (row["f1"] is None, row["f1"]))


def _disagreements(table: pa.Table, kinds: tuple[str, ...]) -> dict[str, int]:
    """Most kinds pair two annotations, and count once for both."""
    (fates,) = table.to_pylist()
    return {kind: fates[kind] if kind in ("missed", "entity") else fates[kind] // 2 for kind in kinds[1:]}
