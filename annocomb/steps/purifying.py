"""The job `purify`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from annocomb.corpus import paths
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Names, to_mask
from annocomb.corpus.counts import Counts, tally
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError, require_choice
from annocomb.corpus.splits import spared_splits
from annocomb.silver.draft import RELATION_RULE, UNKNOWN_RULE, Revision, open_to_change
from annocomb.silver.generic import GenericWords, read_words
from annocomb.silver.purification import REPAIRED, STAGES, Purifier
from annocomb.steps.context import Context
from annocomb.steps.result import Result, Table


def transform(context: Context, corpus: Dataset, **settings: Any) -> Dataset:
    return _revised(context, corpus, **settings)[1].corpus


def run(context: Context, corpus: str, **settings: Any) -> Result:
    purifier, revision = _revised(context, context.open(corpus).cached(), **settings)
    revision = Revision(revision.rows.cached())
    stages = [stage for stage in STAGES if stage in purifier.stages] + [REPAIRED] * settings["repair"]
    counts = {name: table.to_pylist() for name, table in revision.rows.sum(partial(_counts, purifier)).items()}
    types = sorted({row["type"] for row in counts["mentions"] + counts["changes"] if row.get("rule") != RELATION_RULE})
    for name in [*purifier.gene_types, *purifier.generic]:
        require_choice(name, types, "entity type")
    documents = revision.corpus.write(context.output)
    context.write_side_table("changes", revision.changes)

    after = sum(row["open"] for row in counts["mentions"])
    before, by_stage = _by_stage(stages, counts["changes"], after)
    changes = [{key: row[key] for key in ("stage", "rule", "type", "changes")} for row in counts["changes"]]
    changes.sort(key=lambda row: stages.index(row["stage"]))
    total = sum(row["changes"] for row in changes)
    genes = purifier.genes_among(types)
    return Result(
        {"documents": documents, "before": before, "after": after, "stages": by_stage, "changes": changes}
        | {"gene_types": genes},
        answers=[f"{before:,} mentions became {after:,}. The {total:,} changes are in {context.target}/_changes."],
        tables=[Table("stages", "Mentions after each stage", by_stage), Table("changes", "Changes by rule", changes)],
        notes=_notes(types, genes, sum(row["closed"] for row in counts["mentions"])),
    )


def _revised(
    context: Context,
    corpus: Dataset,
    stages: Sequence[str],
    gene_types: Sequence[str] | None,
    generic: Sequence[str],
    repair: bool,
) -> tuple[Purifier, Revision]:
    purifier = Purifier(stages, gene_types or (), _word_lists(generic), spared_splits(corpus))
    revision = purifier.revise(corpus)
    if repair:
        from annocomb.silver import repair as repairing

        revision = repairing.repair(revision, purifier, context.seed)
    return purifier, revision


def _word_lists(options: Sequence[str]) -> dict[str, GenericWords]:
    words: dict[str, list[str]] = {}
    for option in options:
        name, _, location = option.partition("=")
        if not name or not location:
            raise InputError(f"--generic takes a type and a file, such as Disease=words.txt, not '{option}'.")
        words.setdefault(name, []).extend(read_words(paths.absolute(location)))
    return {name: GenericWords(entries) for name, entries in words.items()}


def _counts(purifier: Purifier, rows: pa.RecordBatch) -> Counts:
    annotations, changes = Annotations.of(rows), rows["changes"].flatten()
    is_open = open_to_change(rows, annotations, purifier.spared_splits)[annotations.entities.version]
    keys = {name: Names.of(changes.field(name)) for name in ("stage", "rule", "type")}
    added, dropped = (to_mask(changes.field(name).is_null()) for name in ("before", "after"))
    return {
        "mentions": tally({"type": annotations.entities.type}, open=is_open, closed=~is_open),
        "changes": tally(keys, changes=1, added=added, dropped=dropped),
    }


def _by_stage(stages: list[str], changes: list[dict[str, Any]], after: int) -> tuple[int, list[dict[str, Any]]]:
    """The number of mentions at the start, and what each stage did."""
    mentions = before = after + sum(row["dropped"] - row["added"] for row in changes if row["rule"] != RELATION_RULE)
    rows = []
    for stage in stages:
        own = [row for row in changes if row["stage"] == stage and row["rule"] not in (RELATION_RULE, UNKNOWN_RULE)]
        dropped, added, total = (sum(row[key] for row in own) for key in ("dropped", "added", "changes"))
        mentions += added - dropped
        rows.append(
            {"stage": stage, "dropped": dropped, "grown": total - dropped - added, "added": added, "mentions": mentions}
        )
    return before, rows


def _notes(types: list[str], genes: list[str], closed: int) -> list[str]:
    notes = []
    if others := [name for name in types if name not in genes]:
        notes.append(f"The rules for genes were not applied to {', '.join(others)}. --gene-types says where they are.")
    if closed:
        notes.append(f"{closed:,} mentions of reference, unfinished or held-out versions were left as they are.")
    return notes
