"""Dividing an export into tasks of about equal size, and reading one task's parts into rows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from annocomb.corpus.errors import InputError
from annocomb.formats import biocreative
from annocomb.formats.brat import reader as brat
from annocomb.formats.readers import FORMATS, READER_NAMED, READERS, Reader
from annocomb.formats.reading.files import ARCHIVE_ERRORS, close_archives, is_seekable, list_sources, open_file
from annocomb.formats.reading.log import Log
from annocomb.formats.reading.options import Options
from annocomb.formats.reading.rows import batch_of, collector_paused, stored_row
from annocomb.formats.reading.source import MALFORMED, Part, Source, Unreadable, cause_of
from annocomb.formats.webanno import project

TASK_BYTES = 16 * 2**20
# Opening a file costs about as much as reading this many bytes.
_BYTES_PER_FILE = 1024
_BATCH_WEIGHT = 2**23

PASSED_OVER = "Files passed over, as they hold no documents"
_ABOUT_THE_DATA = re.compile(
    r"(?:^|/)(?:(?:read_?me|licen[cs]e|notice|copying|changelog|changes|citation)(?:[-_.][^/]*)?|"
    r"dataset_infos?\.json|dataset_dict\.json|state\.json)$",
    re.I,
)
# A UIMA type system, or a Label Studio interface.
_CONFIGURATION = re.compile(r"<typeSystemDescription|^\s*<View\b")
# A file that ends like this is meant as data, so it is an error if no reader knows it.
_DATA_SUFFIXES = {
    *("txt", "json", "jsonl", "xml", "xmi", "tsv", "csv", "xlsx", "xls", "parquet", "arrow", "pubtator", "eval"),
    *("conll", "conllu", "iob", "iob2", "bio", "tar", "tgz", "bz2", "xz", "7z", "rar"),
}


def plan(sources: Sequence[str], options: Options, log: Log, texts_are_lent: bool) -> list[Part]:
    """Every file that is to be read, with large ones divided where a record starts."""
    parts = [Part(file) for file in list_sources(sources, log)]
    try:
        if options.format in (None, "brat"):
            parts = brat.arranged(parts)
        parts = biocreative.arranged(project.arranged(parts), texts_are_lent)
        return [
            piece
            for part in parts
            for piece in (_divided(part, options) if part.file.size > 2 * TASK_BYTES else [part])
        ]
    except InputError:
        raise
    except ARCHIVE_ERRORS as error:
        raise InputError(f"{', '.join(sources)}: {error}") from error
    finally:
        close_archives()


def _divided(part: Part, options: Options) -> list[Part]:
    source = Source(part, options, Log(skip_bad=True))
    reader = _reader_for(source) if is_seekable(part.file) else None
    if not reader or not hasattr(reader.module, "starts_a_record"):
        return [part]
    cuts = [0]
    for target in range(TASK_BYTES, part.file.size - TASK_BYTES // 2, TASK_BYTES):
        if target <= cuts[-1]:
            continue
        with open_file(part.file, target, target + TASK_BYTES) as stream:
            position, previous = target + len(stream.readline()), None
            for raw in stream:
                line = raw.decode(errors="replace").rstrip("\r\n")
                if (
                    previous is not None
                    and raw.endswith(b"\n")
                    and reader.module.starts_a_record(source, previous, line)
                ):
                    cuts.append(position)
                    break
                position, previous = position + len(raw), line
    if len(cuts) == 1:
        return [part]
    return [
        part._replace(format=reader.name, start=start, end=end)
        for start, end in zip(cuts, [*cuts[1:], part.file.size], strict=True)
    ]


def count_lines(part: Part) -> int:
    with open_file(part.file, part.start, part.end) as stream:
        return sum(chunk.count(b"\n") for chunk in iter(lambda: stream.read(2**20), b""))


def tasks_of(parts: Sequence[Part]) -> list[list[Part]]:
    tasks: list[list[Part]] = []
    size = TASK_BYTES
    for part in parts:
        if size >= TASK_BYTES:
            tasks.append([])
            size = 0
        tasks[-1].append(part)
        size += (part.file.size if part.end is None else part.end - part.start) + _BYTES_PER_FILE
    return tasks


def read_task(parts: Sequence[Part], options: Options) -> Iterator[pa.RecordBatch]:
    log = Log(options.skip_bad)
    found = (each for part in parts for each in _rows(Source(part, options, log)))
    weight = _BATCH_WEIGHT
    try:
        while weight >= _BATCH_WEIGHT:
            rows, weight = [], 0
            with collector_paused():
                for row, size in found:
                    rows.append(row)
                    if (weight := weight + size) >= _BATCH_WEIGHT:
                        break
                batch = batch_of(rows, log.drain())
                del rows
            yield batch
    finally:
        close_archives()


def _rows(source: Source) -> Iterator[tuple[tuple[Any, ...], int]]:
    """Each record of a part, and roughly how many bytes it takes."""
    try:
        if not (reader := _reader_for(source)):
            return
        for record in reader.module.read(source):
            with source.guard(record.line):
                yield (
                    stored_row(record, source, reader.name),
                    300 + len(record.text or "") + 100 * (len(record.entities) + len(record.tokens or ())),
                )
    except InputError:
        raise
    except Unreadable as fault:
        source.log.reject(*fault.args)
    except (*ARCHIVE_ERRORS, *MALFORMED, pa.ArrowException) as error:
        source.reject(0, f"the file cannot be read: {cause_of(error) if isinstance(error, MALFORMED) else error}")


def _reader_for(source: Source) -> Reader | None:
    file, asked = source.part.file, source.options.format
    if source.part.format:
        return READER_NAMED[source.part.format]
    if file.path.endswith(".conf") and not file.direct:
        return None
    if file.direct or not (_ABOUT_THE_DATA.search(file.path) or _CONFIGURATION.search(source.head[:500])):
        fitting = [reader for reader in READERS if asked in (None, reader.name, *reader.also)]
        if source.head.strip() and (reader := next((each for each in fitting if each.module.recognises(source)), None)):
            return reader
        is_data = bool(source.head.strip()) and (file.direct or source.suffix in _DATA_SUFFIXES)
        if is_data and asked and (file.direct or not any(reader.module.recognises(source) for reader in READERS)):
            return READER_NAMED.get(asked, fitting[-1])
        if is_data and not asked:
            source.reject(0, _unrecognised(source))
            return None
    source.note(PASSED_OVER)
    return None


def _unrecognised(source: Source) -> str:
    if source.start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "the file is in UTF-16. Save it as UTF-8"
    return (
        "the content is in no format that annocomb recognises. For a table, name its columns with --columns; "
        f"otherwise --format ({', '.join(FORMATS)}) shows what is wrong with it"
    )
