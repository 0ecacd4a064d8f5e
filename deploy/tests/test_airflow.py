import json
import os
import venv

import pytest
import yaml

from annocomb.cli.main import annocomb
from tests.processes import PROGRAMS, ROOT, finish, start, submit_environment

DAGS = ROOT / "deploy" / "airflow"
# dag.test() does not raise when a task fails, so the states are read back.
RUN_THE_DAG = """
import json, sys
from annocomb_dag import dag
run = dag.test(run_conf=json.loads(sys.argv[1]))
with open(sys.argv[2], "w") as file:
    json.dump({task.task_id: [task.state, task.try_number] for task in run.get_task_instances()}, file)
"""


@pytest.fixture(scope="module")
def run_dag(tmp_path_factory, cluster):
    home = tmp_path_factory.mktemp("airflow")
    venv.create(home / "venv", symlinks=True)
    programs = home / "venv" / "bin"
    finish(start(PROGRAMS / "uv", "pip", "install", "--python", programs / "python", "-r", DAGS / "requirements.txt"))
    (home / "spark-defaults.conf").write_text("spark.ui.enabled false\nspark.driver.host 127.0.0.1\n")
    (home / "bin").mkdir()
    (home / "bin" / "spark-submit").write_text(f'#!/bin/sh\nexec "{PROGRAMS}/spark-submit" "$@"\n')
    (home / "bin" / "spark-submit").chmod(0o700)
    host, _, port = cluster.url.rpartition(":")
    environment = submit_environment()
    environment |= {
        "PATH": f"{home / 'bin'}{os.pathsep}{environment['PATH']}",
        "SPARK_CONF_DIR": str(home),
        "ANNOCOMB_DIST": str(cluster.shipped),
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(DAGS),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "false",
        "SCARF_ANALYTICS": "false",
        "DO_NOT_TRACK": "1",
        "AIRFLOW_CONN_ANNOCOMB_SPARK": json.dumps({"conn_type": "spark", "host": host, "port": int(port)}),
    }
    finish(start(programs / "airflow", "db", "migrate", env=environment))

    def run_dag(**params):
        script = [programs / "python", "-c", RUN_THE_DAG, json.dumps(params, default=str), home / "states.json"]
        log, _ = finish(start(*script, env=environment, cwd=DAGS))
        return json.loads((home / "states.json").read_text()), log[-5000:]

    return run_dag


@pytest.fixture
def export(tmp_path, cli):
    cli("generate", "--documents", 30, "--sentences", 4, "--no-relations", "--out", tmp_path / "corpus")
    cli("export", tmp_path / "corpus", "--format", "brat", "--out", tmp_path / "export")
    return tmp_path / "export"


def test_the_dag_runs_to_its_report(run_dag, export, tmp_path):
    states, log = run_dag(export=export, results=tmp_path / "out", lowest_agreement=0.3, methods="all,union", repeats=2)
    assert {state for state, _ in states.values()} == {"success"}, log
    (day,) = (tmp_path / "out").iterdir()
    assert [step["skipped"] for step in json.loads((day / "result.json").read_text())["steps"]] == [True] * 5
    assert day.name in (day / "report.html").read_text()


def test_the_gate_stops_the_dag_without_a_retry(run_dag, export, tmp_path):
    states, log = run_dag(export=export, results=tmp_path / "out", lowest_agreement=0.99)
    assert states["agreement"] == ["failed", 1], log
    assert states["combine"][0] == "upstream_failed"


def test_the_kubernetes_application_names_a_shipped_job_and_its_options(shipped):
    spec = yaml.safe_load((ROOT / "deploy" / "kubernetes" / "compare.yaml").read_text())["spec"]
    for location in (spec["mainApplicationFile"], *spec["deps"]["pyFiles"]):
        assert (shipped / location.removeprefix("local:///opt/annocomb/")).exists()
    assert annocomb.commands["compare"].make_context("compare", spec["arguments"]).params["out"]
    assert f"pyspark=={spec['sparkVersion']}\n" in (ROOT / "requirements.lock").read_text()
