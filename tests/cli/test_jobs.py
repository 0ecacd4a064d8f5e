"""What holds for every job, and for the files that are derived from the list of jobs."""

import inspect
import json
import runpy
import shlex
import sys
import tomllib
from pkgutil import resolve_name

import jsonschema
import pyarrow as pa
import pytest

from annocomb.cli.job import Writes
from annocomb.cli.jobs import JOBS
from annocomb.cli.main import annocomb
from annocomb.cli.study_file import read_study
from annocomb.corpus.generate import Recipe
from tests.processes import PROGRAMS, ROOT, finish, start, submit_environment

STUDIES = [*ROOT.glob("examples/*.toml"), *ROOT.glob("deploy/*/*.toml"), ROOT / "annocomb" / "cli" / "demo.toml"]


def schema(name):
    return json.loads((ROOT / "schemas" / f"{name}.json").read_text())


@pytest.mark.parametrize("job", JOBS.values(), ids=list(JOBS))
def test_a_job_has_a_script_a_step_an_example_and_a_page(job, cli):
    assert f'submit("{job.name}")' in (ROOT / "jobs" / f"{job.name}.py").read_text()
    assert f"annocomb {job.name} {job.example}" in cli(job.name, "--help").stdout
    options = annocomb.commands[job.name].make_context(job.name, shlex.split(job.example)).params
    if job.writes is not Writes.STEPS:
        inspect.signature(resolve_name(job.step)).bind("context", **job.arguments(options))
    page = (ROOT / "docs" / "jobs" / f"{job.name}.md").read_text()
    assert [p.opts[0] for p in job.parameters if p.opts[0].startswith("--") and p.opts[0] not in page] == []


def test_help_imports_nothing_heavy():
    script = "import sys, annocomb.cli.main; print(*{'numpy', 'pyarrow', 'pyspark', 'rich'} & sys.modules.keys())"
    assert finish(start(sys.executable, "-c", script))[0].strip() == ""


def test_the_published_schemas_are_current():
    for name, content in runpy.run_path(ROOT / "schemas" / "generate.py")["contents"]().items():
        assert (ROOT / "schemas" / name).read_text() == content, "run python schemas/generate.py"


def test_corpus_rows_fit_their_schema():
    (row,) = pa.table(Recipe(documents=1).batch()).to_pylist(maps_as_pydicts="strict")
    jsonschema.validate(row, schema("corpus"))
    row["versions"][0]["entities"][0]["start"] = "first"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(row, schema("corpus"))


@pytest.mark.parametrize("study", STUDIES, ids=lambda path: path.name)
def test_shipped_studies_are_valid(study, tmp_path):
    assert read_study(str(study), {}, str(tmp_path), None).steps
    content = tomllib.loads(study.read_text())
    jsonschema.validate(content, schema("study"))
    next(iter(content["steps"].values()))["misspelt"] = 1
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content, schema("study"))


def test_the_demo_shows_the_jobs_and_their_results_fit_the_schema(tmp_path, cli, spark):
    result = cli.json("demo", "--out", tmp_path)
    results = schema("result")
    shown = {"run": result} | {step["job"]: step["result"] for step in result["steps"]}
    common = jsonschema.Draft202012Validator(results)
    for job, own in results["$defs"].items():
        common.validate(shown[job])
        common.evolve(schema=own).validate(shown[job])
    assert "generated" in result["answers"][0]
    assert "generated" in (tmp_path / "report.html").read_text()


def test_spark_submit_gives_the_same_json_and_exit_status(tmp_path, cli):
    cli("generate", "--documents", 20, "--out", tmp_path / "corpus")
    arguments = [tmp_path / "corpus", "--fail-under", 0.99, "--json"]
    settings = ["--master", "local[1]", "--conf", "spark.ui.enabled=false"]
    environment = submit_environment()
    job = start(PROGRAMS / "spark-submit", *settings, ROOT / "jobs" / "agreement.py", *arguments, env=environment)
    stdout, stderr = finish(job, status=3)
    assert json.loads(stdout) == json.loads(cli("agreement", *arguments, status=3).stdout)
    assert "Quality gate not met" in stderr
