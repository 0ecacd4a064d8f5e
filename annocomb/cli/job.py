"""How a job is declared. Nothing heavy is imported here, so that `--help` is instant."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pkgutil import resolve_name
from typing import Any

import click

from annocomb.corpus.errors import InputError, require_choice


class Writes(Enum):
    DATA = "data"  # the step itself writes a corpus, a model or an export
    RESULTS = "results"  # a result folder, which the step may add files to
    RESULTS_IF_ASKED = "results if asked"
    STEPS = "steps"  # it runs other jobs, and is called with its `Job` and all its options


class Input(click.ParamType):
    """A path or URI that the job reads. It counts towards the choice of engine, and is never overwritten."""

    name = "path"

    def relocated(self, value: str, locate: Callable[[str], str]) -> str:
        return locate(value)


class NamedInput(Input):
    """NAME=PATH. The step refuses a value without both."""

    name = "name=path"

    def relocated(self, value: str, locate: Callable[[str], str]) -> str:
        name, _, path = value.partition("=")
        return f"{name}={locate(path)}" if path else value


class OneOf(click.ParamType):
    """One of the names in "module:attribute", which is imported only when there is a value to check."""

    name = "name"

    def __init__(self, names: str, what: str, *also: str) -> None:
        self.names, self.what, self.also = names, what, also

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            return require_choice(value, (*self.also, *resolve_name(self.names)), self.what)
        except InputError as error:
            self.fail(str(error), param, ctx)


class Listed(click.ParamType):
    """Values separated by commas, as a tuple."""

    name = "a,b,..."

    def __init__(self, element: click.ParamType = click.STRING) -> None:
        self.element = element

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[Any, ...]:
        parts = [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value
        return tuple(self.element.convert(part, param, ctx) for part in parts)


INPUT, NAMED_INPUT = Input(), NamedInput()
LEARNER = OneOf("annocomb.learn.taggers:LEARNERS", "learner")
METHOD = OneOf("annocomb.combine.methods:METHODS", "method")


def option(*names: str, help: str, **settings: Any) -> click.Option:
    return click.Option(names, help=help, show_default=True, **settings)


def pairs(words: Sequence[str], option_name: str) -> dict[str, str]:
    """Words such as 'a=b' as a mapping."""
    found = {}
    for word in words:
        name, _, value = (part.strip() for part in word.partition("="))
        if not name or not value:
            raise InputError(f"{option_name} takes pairs joined by '=', not '{word}'.")
        found[name] = value
    return found


def corpus_argument(name: str = "corpus") -> click.Argument:
    return click.Argument([name], type=INPUT)


@dataclass(frozen=True)
class Job:
    name: str
    summary: str
    example: str
    step: str  # "module:function"; called with a `Context` and the job's own parameters by name, returns a `Result`
    writes: Writes
    parameters: Sequence[click.Parameter]
    reads_corpora: bool = True

    def all_parameters(self) -> list[click.Parameter]:
        general = [*self._output_options(), *(_READING if self.reads_corpora else ()), *_COMMON]
        own = {parameter.name for parameter in self.parameters}
        return [*self.parameters, *(parameter for parameter in general if parameter.name not in own)]

    def with_inputs_at(self, options: Mapping[str, Any], locate: Callable[[str], str]) -> dict[str, Any]:
        """The options with each path that the job reads passed through `locate`."""
        located = dict(options)
        for parameter in self.parameters:
            name, kind = str(parameter.name), parameter.type
            if isinstance(kind, Input) and isinstance(options[name], str):
                located[name] = kind.relocated(options[name], locate)
            elif isinstance(kind, Input) and isinstance(options[name], tuple):
                located[name] = tuple(kind.relocated(value, locate) for value in options[name])
        return located

    def inputs(self, options: Mapping[str, Any]) -> list[str]:
        found: list[str] = []

        def record(path: str) -> str:
            found.append(path)
            return path

        self.with_inputs_at(options, record)
        return found

    def arguments(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The values of the job's own parameters, which its step takes by name."""
        return {str(parameter.name): options[str(parameter.name)] for parameter in self.parameters}

    def _output_options(self) -> list[click.Option]:
        if self.writes is Writes.STEPS:
            return []
        what = "Where to write." if self.writes is Writes.DATA else "Folder for the tables and report.html."
        return [
            option("--out", metavar="PATH", required=self.writes is not Writes.RESULTS_IF_ASKED, help=what),
        ]


_READING = [
    option("--annotators", type=Listed(), help="Use only these annotators' versions."),
    option("--types", type=Listed(), help="Use only these entity types."),
    option("--map-types", type=Listed(), metavar="OLD=NEW,...", help="Rename types before anything else."),
    option("--symmetric", multiple=True, metavar="TYPE", help="A relation type that matches in either order."),
    option("--skip-bad", is_flag=True, help="Set an export's broken records aside instead of stopping."),
]
_COMMON = [
    option("--master", metavar="URL", help="Run on this Spark master, such as 'local[4]'."),
    option("--seed", type=click.IntRange(0), default=0, help="Seed of everything random."),
    option("--overwrite", is_flag=True, help="Replace an earlier output of annocomb."),
    option("--json", "as_json", is_flag=True, help="Print the result as one JSON object."),
]
