"""A job's options given by name, as a study file and Python give them, checked just as the command line's are."""

import os
from collections.abc import Mapping
from typing import Any

import click

from annocomb.cli.job import Job, Listed
from annocomb.corpus.errors import InputError, require_choice


def parameters_by_key(job: Job) -> dict[str, click.Parameter]:
    """An option's key is its long name without the dashes before it; an argument's is its name."""
    return {max(parameter.opts, key=len).removeprefix("--"): parameter for parameter in job.all_parameters()}


def takes_list(parameter: click.Parameter) -> bool:
    return parameter.multiple or parameter.nargs != 1 or isinstance(parameter.type, Listed)


def options_of(job: Job, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The values of all the job's parameters, with defaults for those that `settings` leaves out."""
    parameters = parameters_by_key(job)
    given = {}
    for key, value in settings.items():
        parameter = parameters[require_choice(key.replace("_", "-"), parameters, f"setting of {job.name}")]
        if value is not None:
            given[str(parameter.name)] = _as_typed(key, value, parameter)
    try:
        return click.Command(job.name, params=job.all_parameters()).make_context(job.name, [], default_map=given).params
    except click.BadParameter as error:
        key = next(key for key, parameter in parameters.items() if error.param and parameter.name == error.param.name)
        missing = isinstance(error, click.MissingParameter)
        raise InputError(f"{job.name} needs '{key}'." if missing else f"'{key}': {error.message}") from None


def _as_typed(key: str, value: Any, parameter: click.Parameter) -> str | list[str]:
    """The words that a user would type, since click would round a number that is not yet text."""
    if isinstance(value, Mapping):
        value = [f"{name}={meaning}" for name, meaning in value.items()]
    if isinstance(value, list | tuple):
        if not takes_list(parameter):
            raise InputError(f"'{key}' takes one value, not a list.")
        return [_word(element) for element in value]
    return [_word(value)] if parameter.multiple or parameter.nargs != 1 else _word(value)


def _word(value: Any) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
