"""Running one job: its engine, its output, and the step in between."""

import platform
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pyarrow as pa

from annocomb import __version__
from annocomb.cli.job import INPUT, Job, Writes
from annocomb.corpus import paths
from annocomb.corpus.errors import InputError
from annocomb.corpus.selection import Selection
from annocomb.runtime.engine import choose_engine
from annocomb.runtime.output import staged_output
from annocomb.steps.context import Context
from annocomb.steps.result import Result


def execute(job: Job, options: Mapping[str, Any]) -> Result:
    """Run a job on the values of all its parameters."""
    arguments = {str(parameter.name): options[str(parameter.name)] for parameter in job.parameters}
    inputs = _make_inputs_absolute(job, arguments)
    step = resolve_name(job.step)

    def context() -> Context:
        engine = choose_engine(options["master"], inputs)
        return Context(engine, options["seed"], _selection(options), options.get("skip_bad", False))

    if not options.get("out"):
        return step(context(), **arguments)
    target = paths.absolute(options["out"])
    with staged_output(target, inputs, options["overwrite"], _manifest(job, inputs, options)) as staging:
        result = step(replace(context(), out=staging, target=target), **arguments)
        if job.writes is not Writes.DATA:
            from annocomb.report.folder import write_result

            write_result(job.name, result, staging)
    return result


def _make_inputs_absolute(job: Job, arguments: dict[str, Any]) -> list[str]:
    inputs: list[str] = []
    for name in (str(parameter.name) for parameter in job.parameters if parameter.type is INPUT):
        if isinstance(arguments[name], str):
            arguments[name] = paths.absolute(arguments[name])
            inputs.append(arguments[name])
        elif arguments[name]:
            arguments[name] = tuple(map(paths.absolute, arguments[name]))
            inputs.extend(arguments[name])
    return inputs


def _selection(options: Mapping[str, Any]) -> Selection:
    type_map = {}
    for pair in options.get("map_types") or ():
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise InputError(f"--map-types takes pairs such as gene=Gene, not '{pair}'.")
        type_map[old] = new
    annotators, types, symmetric = (options.get(name) or () for name in ("annotators", "types", "symmetric"))
    return Selection(annotators, types, type_map, symmetric)


def _manifest(job: Job, inputs: list[str], options: Mapping[str, Any]) -> dict[str, Any]:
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
