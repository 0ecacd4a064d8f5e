"""Reading a study file: inputs, parameters and steps, all checked before any step runs."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from string import Template
from typing import Any, NamedTuple

from annocomb.cli.job import Job, Writes
from annocomb.cli.jobs import JOBS
from annocomb.cli.settings import options_of
from annocomb.corpus import paths
from annocomb.corpus.errors import InputError, require_choice

KEYS = {
    "title": (str, "The report's heading."),
    "description": (str, "A paragraph below the heading."),
    "out": (str, "The folder for the report and for each step's output; --out overrides it."),
    "seed": (int, "The seed of every step that sets none; --seed overrides it."),
    "parameters": (dict, "Default values for ${name}; --param NAME=VALUE overrides them."),
    "inputs": (dict, "Paths or URIs by name, relative to this file; --param NAME=PATH overrides them."),
    "steps": (dict, "The steps by name, in order. ${name} stands for an earlier step's output."),
}
NAME = r"[A-Za-z][A-Za-z0-9_-]*"
STEP_JOBS = {name: job for name, job in JOBS.items() if job.writes is not Writes.STEPS}
SET_BY_THE_RUN = ("out", "master", "overwrite", "json")


class Step(NamedTuple):
    name: str
    job: Job
    options: dict[str, Any]


class Study(NamedTuple):
    title: str
    description: str
    out: str
    steps: list[Step]


class _Names(Template):
    idpattern = NAME


def read_study(location: str, parameters: Mapping[str, str], out: str | None, seed: int | None) -> Study:
    with _within(location):
        content = _parsed(location)
        folder, _, file_name = location.rpartition("/")
        names = _declared(content, parameters, folder)
        if out is None and "out" not in content:
            raise InputError('Say where to write, with --out or a line such as out = "results".')
        out = paths.absolute(out) if out else _located(_filled(content["out"], names), folder)
        shared = {"seed": content.get("seed") if seed is None else seed}
        steps: list[Step] = []
        for name, settings in content["steps"].items():
            with _within(f"step '{name}'"):
                _require_new(name, {*names, *(step.name for step in steps)})
                steps.append(_step(name, shared, _filled(settings, names), folder, f"{out}/{name}"))
            names[name] = f"{out}/{name}"
        title = _filled(content.get("title", file_name.removesuffix(".toml")), names)
        return Study(title, _filled(content.get("description", ""), names), out, steps)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _parsed(location: str) -> dict[str, Any]:
    try:
        content = tomllib.loads(paths.read_bytes(location).decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"not a readable TOML file in UTF-8: {error}") from None
    for key, value in content.items():
        kind = KEYS[require_choice(key, KEYS, "key")][0]
        if not isinstance(value, kind):
            wanted = {str: "text in quotes", int: "a whole number", dict: f"a table, such as [{key}] or [{key}.NAME]"}
            raise InputError(f"'{key}' must be {wanted[kind]}.")
    if not content.get("steps"):
        raise InputError("There are no steps. Add one, such as [steps.agreement].")
    return content


def _declared(content: Mapping[str, Any], given: Mapping[str, str], folder: str) -> dict[str, Any]:
    defaults, inputs = content.get("parameters", {}), content.get("inputs", {})
    for name in given:
        require_choice(name, [*defaults, *inputs], "parameter")
    names: dict[str, Any] = {}
    for name, default in defaults.items():
        _require_new(name, names)
        names[name] = given.get(name, default)
    for name, default in inputs.items():
        _require_new(name, names)
        if not isinstance(default, str):
            raise InputError(f"Input '{name}' must be one path in quotes.")
        names[name] = paths.absolute(given[name]) if name in given else _located(_filled(default, names), folder)
    return names


def _require_new(name: str, taken: Any) -> None:
    if not re.fullmatch(NAME, name):
        raise InputError(f"The name '{name}' must start with a letter and hold only letters, digits, - and _.")
    if name in taken:
        raise InputError(f"The name '{name}' is used twice among the parameters, inputs and steps.")


def _filled(value: Any, names: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(element, names) for key, element in value.items()}
    if isinstance(value, list):
        return [_filled(element, names) for element in value]
    if not isinstance(value, str):
        return value
    template = _Names(value)
    if not template.is_valid():
        raise InputError(f"In '{value}', write a name as ${{name}} and a dollar sign as $$.")
    used = [require_choice(name, names, "parameter, input or earlier step") for name in template.get_identifiers()]
    # A value that is nothing but a name keeps its kind, which may be a list.
    return names[used[0]] if used and value == f"${{{used[0]}}}" else template.substitute(names)


def _located(path: Any, folder: str) -> str:
    path = str(path)
    return paths.absolute(path if path.startswith(("/", "~", "file:")) or "://" in path else f"{folder}/{path}")


def _step(name: str, shared: Mapping[str, Any], settings: Any, folder: str, out: str) -> Step:
    if not isinstance(settings, dict):
        raise InputError(f"A step is a table: write [steps.{name}] and its settings below.")
    job = STEP_JOBS[require_choice(str(settings.pop("job", name)), STEP_JOBS, "job")]
    for key in settings.keys() & SET_BY_THE_RUN:
        raise InputError(f"'{key}' is an option of the whole run, not of a step.")
    options = options_of(job, {**shared, **settings, "out": out})
    return Step(name, job, job.with_inputs_at(options, lambda path: _located(path, folder)))
