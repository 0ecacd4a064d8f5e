"""Running one job: its engine, its output, and the step in between."""

import platform
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pyarrow as pa

from annocomb import __version__
from annocomb.cli.job import Job, Writes, pairs
from annocomb.corpus import paths
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError
from annocomb.corpus.selection import Selection
from annocomb.runtime.engine import Engine, choose_engine
from annocomb.runtime.output import staged_output
from annocomb.steps.context import Context
from annocomb.steps.result import Result


def execute(
    job: Job,
    options: Mapping[str, Any],
    *,
    record: Mapping[str, Any] | None = None,
    datasets: Mapping[str, Dataset] | None = None,
) -> Result:
    """Run a job on the values of all its parameters. With `record`, the manifest holds that and the whole result."""
    if options.get("out") == "":
        raise InputError("--out is empty.")
    step = resolve_name(job.step)
    if job.writes is Writes.STEPS:
        return step(job, options)
    options = job.with_inputs_at(options, paths.absolute)
    inputs = job.inputs(options)

    def perform(out: str | None = None, target: str | None = None) -> Result:
        with paths.listed_once(inputs), closing(choose_engine(options["master"], inputs)) as engine:
            context = replace(context_of(options, engine), out=out, target=target, datasets=datasets or {})
            return step(context, **job.arguments(options))

    if not options.get("out"):
        return perform()
    target = paths.absolute(options["out"])
    manifest = manifest_of(job, inputs, options)
    with staged_output(target, inputs, options["overwrite"], manifest) as staging:
        result = perform(staging, target)
        if job.writes is not Writes.DATA:
            from annocomb.report.folder import write_result

            write_result(job.name, result, staging, target, ", ".join(source.rpartition("/")[2] for source in inputs))
        if record is not None:
            manifest |= {**record, "result": result.to_plain()}
    return result


def context_of(options: Mapping[str, Any], engine: Engine) -> Context:
    annotators, types, symmetric = (options.get(name) or () for name in ("annotators", "types", "symmetric"))
    selection = Selection(annotators, types, pairs(options.get("map_types") or (), "--map-types"), symmetric)
    return Context(engine, options["seed"], selection, options.get("skip_bad", False))


def manifest_of(job: Job, inputs: list[str], options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "job": job.name,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": inputs,
        "settings": dict(options),
        "seed": options["seed"],
        "versions": {
            "annocomb": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "pyarrow": pa.__version__,
        },
    }
