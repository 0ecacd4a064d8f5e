import json
import tomllib
from contextlib import suppress
from ipaddress import ip_address

import psutil

from annocomb.cli.jobs import JOBS
from tests.processes import finish, finished_trials, start, wait_for
from tests.support import load

EVERY_JOB = """
[steps.generate]
documents = 60
sentences = 5
reference = true
[steps.export]
corpus = "${generate}"
format = "jsonl"
[steps.import]
sources = "${export}"
[steps.stats]
corpus = "${import}"
[steps.agreement]
corpus = "${import}"
[steps.combine]
corpus = "${import}"
[steps.score]
corpus = "${combine}"
gold = "${import}"
[steps.review]
corpus = "${import}"
[steps.train]
corpus = "${combine}"
[steps.unseen]
job = "generate"
documents = 30
sentences = 5
seed = 1
[steps.tag]
corpus = "${unseen}"
model = "${train}"
[steps.purify]
corpus = "${tag}"
[steps.condense]
corpus = "${purify}"
[steps.compare]
corpus = "${import}"
folds = 2
seeds = 2
[steps.curve]
corpus = "${import}"
batches = 2
repeats = 2
[steps.silver]
silver = "${tag}"
test = "${import}"
rows = ["issc", "pssc", "cssc"]
"""


def results(stdout, folder):
    return {step["step"]: step["result"] for step in json.loads(stdout.replace(str(folder), "OUT"))["steps"]}


def test_every_job_gives_the_results_of_local_mode(cluster, tmp_path, cli, spark):
    assert JOBS.keys() - tomllib.loads(EVERY_JOB)["steps"].keys() == {"run", "demo"}
    study = tmp_path / "study.toml"
    study.write_text(EVERY_JOB)
    there, here = tmp_path / "cluster", tmp_path / "local"
    stdout, _ = finish(cluster.submit("run", study.as_uri(), "--out", there.as_uri(), "--json", archive=True))
    assert results(stdout, there) == results(cli("run", study, "--out", here, "--json").stdout, here)
    for corpus in ("import", "combine", "tag", "purify", "condense"):
        assert load(there / corpus) == load(here / corpus)


def test_the_shipped_python_has_no_annocomb_of_its_own(shipped, tmp_path):
    python = shipped / "environment" / "bin" / "python"
    assert "No module named 'annocomb'" in finish(start(python, "-c", "import annocomb", cwd=tmp_path), status=1)[1]


def family_of(process):
    return [process, *process.children(recursive=True)]


def test_an_executor_is_killed_in_the_middle_of_a_study(cluster, tmp_path, cli, spark):
    cli("generate", "--documents", 60, "--sentences", 5, "--out", tmp_path / "corpus")
    study = [tmp_path / "corpus", "--methods", "paper", "--folds", 5, "--json", "--out"]
    driver = cluster.submit("compare", *study, tmp_path / "disturbed")
    wait_for(lambda: len(finished_trials(tmp_path / "disturbed")) >= 5, driver)
    executors, addresses = [], []
    for member in family_of(cluster.process) + family_of(psutil.Process(driver.pid)):
        with suppress(psutil.NoSuchProcess):  # Spark's launchers stay behind as zombies
            addresses += [ip_address(connection.laddr.ip) for connection in member.net_connections()]
            executors += [member] * any("CoarseGrainedExecutorBackend" in word for word in member.cmdline())
    max(executors, key=psutil.Process.create_time).kill()
    assert {(getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses} == {True}
    stdout, log = finish(driver)
    assert "Lost executor" in log
    assert json.loads(stdout) == cli.json("compare", *study, tmp_path / "undisturbed")


def test_bad_input_found_on_an_executor_is_status_2(cluster, tmp_path):
    (tmp_path / "A").mkdir()
    (tmp_path / "A" / "d.txt").write_text("p53")
    (tmp_path / "A" / "d.ann").write_text("T1\tGene 0 99\tnothing like it\n")
    _, log = finish(cluster.submit("stats", tmp_path / "A", "--out", tmp_path / "out"), status=2)
    assert "Error: " in log
    assert "d.ann" in log
