"""The jobs `run` and `demo`: the steps of a study file in one process, with one report."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import as_file, files
from typing import Any

from annocomb.cli.execution import execute, manifest_of
from annocomb.cli.job import Job, pairs
from annocomb.cli.study_file import Step, Study, read_study
from annocomb.corpus import paths
from annocomb.corpus.errors import InputError, require_choice
from annocomb.report.page import QUESTIONS, Section, page
from annocomb.report.terminal import json_of, to_json
from annocomb.runtime.console import note
from annocomb.runtime.fingerprint import code_version, files_fingerprint, fingerprint
from annocomb.runtime.output import is_whole, read_manifest, staged_output
from annocomb.steps.result import Result, Table


def run(job: Job, options: Mapping[str, Any]) -> Result:
    location = paths.absolute(options["study"])
    study = read_study(location, pairs(options.get("param") or (), "--param"), options["out"], options["seed"])
    # A study renews its own outputs as a build tool does; anything else needs --overwrite.
    owner = "demo" if job.name == "demo" else location
    _require_inputs(study)
    if only := options.get("step"):
        steps = {step.name: step for step in study.steps}
        return _performed(steps[require_choice(only, steps, "step")], owner, options)[0]
    sections, log = [], []
    for step in study.steps:
        result, skipped = _performed(step, owner, options)
        log.append({"step": step.name, "job": step.job.name, "skipped": skipped})
        sections.append(Section(step.name, step.job.name, result))
        if result.failed_gate:
            break

    result = _summary(sections, log, study.out)
    contents = {
        "report.html": page(study.title, sections, study.description, study.out),
        "result.json": to_json(result),
    }
    for name, content in contents.items():
        target = f"{study.out}/{name}"
        manifest = manifest_of(job, [location], options) | {"study": owner}
        with staged_output(target, [location], options["overwrite"] or _written_by(owner, target), manifest) as staging:
            paths.write_bytes(staging, content)
    return result


def demo(job: Job, options: Mapping[str, Any]) -> Result:
    note("All of the demo's data is generated: the text, the annotators and their mistakes.")
    with as_file(files("annocomb.cli") / "demo.toml") as study:
        result = run(job, {**options, "study": str(study)})
    return replace(result, answers=["These findings are about generated data.", *result.answers])


def _require_inputs(study: Study) -> None:
    """An input that is not there should stop the run now, not after an hour of earlier steps."""
    for step in study.steps:
        for location in step.job.inputs(step.options):
            if not location.startswith(f"{study.out}/") and not paths.matching(location):
                raise InputError(f"Step '{step.name}' reads {location}, where there is no file.")


def _performed(step: Step, study: str, options: Mapping[str, Any]) -> tuple[Result, bool]:
    """The step's result, and whether an earlier run had it already."""
    stamp, target = _stamp(step), step.options["out"]
    manifest = read_manifest(target)
    if manifest and manifest.get("stamp") == stamp and is_whole(target, manifest):
        note(f"Step {step.name}: unchanged, skipped.")
        return Result.from_plain(manifest["result"]), True
    note(f"Step {step.name}")
    of_the_run = {"master": options["master"], "overwrite": options["overwrite"] or _written_by(study, target)}
    return execute(step.job, step.options | of_the_run, record={"study": study, "stamp": stamp}), False


def _stamp(step: Step) -> str:
    inputs = [files_fingerprint(location) for location in step.job.inputs(step.options)]
    return fingerprint(code_version(), step.job.name, step.options, inputs)


def _written_by(study: str, target: str) -> bool:
    return (read_manifest(target) or {}).get("study") == study


def _summary(sections: list[Section], log: list[dict[str, Any]], out: str) -> Result:
    steps = [entry | {"result": json_of(section.result)} for entry, section in zip(log, sections, strict=True)]
    findings = [section for section in sections if section.job in QUESTIONS and section.result.answers]
    return Result(
        {"steps": steps, "report": f"{out}/report.html"},
        answers=[
            *(f"{section.name}: {section.result.answers[0]}" for section in findings),
            f"The report is {out}/report.html",
        ],
        tables=[Table("steps", "Steps", log)],
        notes=[f"{section.name}: {text}" for section in sections for text in section.result.notes],
        failed_gate=sections[-1].result.failed_gate,
    )
