"""`import`, and the reading of a raw export on behalf of any other job."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from annocomb.corpus.dataset import Dataset
from annocomb.corpus.schema import CORPUS
from annocomb.corpus.validation import require_unique_ids
from annocomb.formats.names import format_named
from annocomb.formats.parts import count_lines, plan, read_task, tasks_of
from annocomb.formats.readers import FORMATS
from annocomb.formats.reading.account import Account, Contents
from annocomb.formats.reading.annotators import Naming, add_evidence, gather_evidence, shared_depth
from annocomb.formats.reading.census import Census
from annocomb.formats.reading.joining import JOINED, join
from annocomb.formats.reading.keys import Keying
from annocomb.formats.reading.log import SET_ASIDE, Log, Problem
from annocomb.formats.reading.options import Options, with_stored_layout
from annocomb.formats.reading.rows import ROWS, collector_paused, lent_rows, logs_of, without_logs
from annocomb.formats.reading.source import Part
from annocomb.formats.spacy_tags import with_spacy_tags
from annocomb.runtime import console
from annocomb.runtime.engine import Engine
from annocomb.steps.context import Context
from annocomb.steps.result import Result, Table

_PROBLEMS = pa.schema({"file": pa.string(), "line": pa.int64(), "cause": pa.string()})
_LINE_COUNTS = pa.schema({"part": pa.int64(), "lines": pa.int64()})


@dataclass(frozen=True)
class Imported:
    corpus: Dataset
    account: Account
    problems: Sequence[Dataset]  # the records set aside, from each stage


def run(context: Context, sources: Sequence[str], format: str | None, spacy: str | None, **said: object) -> Result:
    options = Options.parsed(len(sources), context.skip_bad, format=format and format_named(format, FORMATS), **said)
    add_tags = spacy and with_spacy_tags(spacy)
    imported = read_sources(context.engine, sources, options)
    corpus, account = context.selected(imported.corpus), imported.account
    contents = corpus.reduce(Contents.of, Contents.merged) if context.selection else account.contents
    (corpus.map(add_tags) if add_tags else corpus).write(context.output)
    notes, set_aside = account.notes(), account.log.counts[SET_ASIDE]
    if set_aside:
        first, *others = imported.problems
        for other in others:
            first = first.union(other)
        context.write_side_table("set_aside", first)
        notes.append(f"All records set aside are listed in {context.target}/_set_aside.")
    data = {
        **contents.totals(),
        "formats": dict(account.formats),
        "joined_by": account.joined_by,
        "annotators": contents.by_annotator(),
        "splits": contents.splits(),
        "counts": dict(sorted(account.log.counts.items())),
        "set_aside": set_aside,
    }
    return Result(
        data, [contents.sentence("Imported")], [Table("annotators", "Annotators", contents.by_annotator())], notes
    )


def read_export(context: Context, location: str, texts_from: Dataset | None = None) -> Dataset:
    """The corpus in a raw export. With `texts_from`, its documents take their ids and texts from that corpus."""
    imported = read_sources(context.engine, [location], Options(skip_bad=context.skip_bad), texts_from)
    for sentence in (imported.account.contents.sentence(f"Read {location}:"), *imported.account.notes()):
        console.note(f"Note: {sentence}")
    return imported.corpus


def read_sources(
    engine: Engine, sources: Sequence[str], options: Options, texts_from: Dataset | None = None
) -> Imported:
    options = with_stored_layout(options, sources)
    listing, lent = Log(options.skip_bad), texts_from is not None
    with collector_paused():
        parts = plan(sources, options, listing, lent)
    records = engine.generate(tasks_of(_numbered(engine, parts)), partial(read_task, options=options), ROWS).cached()
    rows = records if texts_from is None else records.union(texts_from.map(lent_rows, ROWS))
    census = rows.reduce(Census.of, Census.merged)
    keying = Keying.decide(census, options)
    grouped = rows.map(keying.apply).grouped("key").cached()
    evidence = grouped.reduce(partial(gather_evidence, shared=shared_depth(census)), add_evidence)
    naming = Naming.decide(census, keying, evidence, options, sources)
    joined = grouped.map(partial(join, naming=naming, skip_bad=options.skip_bad, texts_are_lent=lent), JOINED).cached()
    contents, joining = joined.reduce(_summary, _merged_summaries)
    account = Account(census, keying, naming, contents, Log.summary([listing, census.log, joining]))
    if account.only_tags_differ and not options.layers:
        console.note(
            "Note: The annotators marked no entities and differ in parts of speech, so those are read as entities."
        )
        return read_sources(engine, sources, replace(options, layers=("POS",)), texts_from)
    account.require_sense(sources, options, may_be_empty=lent)
    corpus = joined.map(_documents, CORPUS)
    if keying.may_repeat_ids(census):
        require_unique_ids(corpus, "Their texts differ. If they are different documents, import them with --join text.")
    listed = engine.generate([listing.problems], lambda problems: [_problem_rows(problems)], _PROBLEMS)
    return Imported(corpus, account, [listed, records.map(_problems, _PROBLEMS), joined.map(_problems, _PROBLEMS)])


def _numbered(engine: Engine, parts: list[Part]) -> list[Part]:
    """Tell each later range of a divided file the number of its first line."""
    before = [(number - 1, parts[number - 1]) for number, part in enumerate(parts) if part.start]
    if before:
        counts = engine.generate(before, _line_count, _LINE_COUNTS).collect().sort_by("part")
        for number, lines in zip(*counts.to_pydict().values(), strict=True):
            parts[number + 1] = parts[number + 1]._replace(first_line=parts[number].first_line + lines)
    return parts


def _line_count(task: tuple[int, Part]) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch([[task[0]], [count_lines(task[1])]], schema=_LINE_COUNTS)


def _documents(joined: pa.RecordBatch) -> pa.RecordBatch:
    return without_logs(joined).select(CORPUS.names)


def _summary(joined: pa.RecordBatch) -> tuple[Contents, Log]:
    return Contents.of(_documents(joined)), Log.summary(logs_of(joined))


def _merged_summaries(parts: Iterable[tuple[Contents, Log]]) -> tuple[Contents, Log]:
    contents, logs = zip(*parts, strict=True)
    return Contents.merged(contents), Log.summary(logs)


def _problems(rows: pa.RecordBatch) -> pa.RecordBatch:
    return _problem_rows([problem for log in logs_of(rows) for problem in log.problems])


def _problem_rows(problems: Sequence[Problem]) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(pa.array(problems, pa.struct(_PROBLEMS)))
