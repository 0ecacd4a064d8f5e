"""A result folder: result.json, each table as Parquet and CSV, each figure as SVG and PNG, and report.html."""

import pyarrow as pa
import pyarrow.parquet as pq

from annocomb.corpus import paths
from annocomb.corpus.spreadsheet import to_csv
from annocomb.report.cells import columns_of
from annocomb.report.page import Section, page
from annocomb.report.plots import drawn
from annocomb.report.terminal import to_json
from annocomb.steps.result import Result, Table


def write_result(job: str, result: Result, folder: str, target: str, subject: str) -> None:
    paths.write_bytes(f"{folder}/result.json", to_json(result))
    for table in result.tables:
        if table.rows:
            _write_table(table, folder)
    for chart in result.figures:
        for kind in ("svg", "png"):
            paths.write_bytes(f"{folder}/{chart.name}.{kind}", drawn(chart, kind))
    paths.write_bytes(f"{folder}/report.html", page(subject, [Section(job, job, result)], folder=target))


def _write_table(table: Table, folder: str) -> None:
    columns = {name: [row.get(name) for row in table.rows] for name in columns_of(table)}
    with paths.open_output(f"{folder}/{table.name}.parquet") as file:
        pq.write_table(pa.table(columns), file)
    flat = [[", ".join(map(str, v)) if isinstance(v, list | tuple) else v for v in cells] for cells in columns.values()]
    paths.write_bytes(f"{folder}/{table.name}.csv", to_csv(zip(*flat, strict=True), list(columns)))
