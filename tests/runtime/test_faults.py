"""Real processes meet real faults. The earlier output stays whole, and a rerun gives what an undisturbed run does."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.processes import PROGRAMS, finish, finished_trials, start, wait_for

ANNOCOMB = PROGRAMS / "annocomb"
LARGE = ("generate", "--documents", 9000, "--overwrite", "--out")


@pytest.fixture
def earlier(tmp_path, cli):
    cli("generate", "--documents", 5, "--out", tmp_path / "out")
    return tmp_path / "out"


def caught_writing(out):
    writer = start(ANNOCOMB, *LARGE, out)
    wait_for(lambda: any(out.parent.glob(".out.partial/attempts/*/out/part-*")), writer)
    writer.send_signal(signal.SIGSTOP)
    return writer


def test_the_driver_is_killed_while_writing(earlier, tmp_path_factory, cli):
    writer = caught_writing(earlier)
    writer.kill()
    finish(writer, -signal.SIGKILL)
    assert len(pq.read_table(earlier)) == 5
    cli(*LARGE, earlier)
    cli(*LARGE, undisturbed := tmp_path_factory.mktemp("undisturbed"))
    assert pq.read_table(earlier) == pq.read_table(undisturbed)
    assert os.listdir(earlier.parent) == ["out"]


def test_two_runs_aim_at_one_output(earlier):
    first = caught_writing(earlier)
    try:
        _, message = finish(start(ANNOCOMB, "generate", "--overwrite", "--out", earlier), status=1)
        assert "Another run is writing" in message
        assert len(pq.read_table(earlier)) == 5
    finally:
        first.send_signal(signal.SIGCONT)
    finish(first)
    assert len(pq.read_table(earlier)) == 9000


def test_the_disk_fills_up(tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run([*private, *mount], capture_output=True).returncode:
        pytest.skip("a small file system of its own needs Linux user namespaces")
    holder = start(*private, "sh", "-c", '"$@" && echo mounted && read end', "sh", *mount, stdin=subprocess.PIPE)
    with holder:
        assert holder.stdout.readline() == "mounted\n"
        inside = ["nsenter", "--target", holder.pid, "--user", "--mount", "--preserve-credentials"]
        disk = Path(f"/proc/{holder.pid}/root{tmp_path}")
        finish(start(*inside, ANNOCOMB, "generate", "--documents", 5, "--out", tmp_path / "out"))
        _, message = finish(start(*inside, ANNOCOMB, *LARGE, tmp_path / "out"), status=1)
        assert "No space left" in message
        assert "Traceback" not in message
        assert len(pq.read_table(disk / "out")) == 5
        assert os.listdir(disk) == ["out"]
        finish(start(*inside, "mount", "-o", "remount,size=100m", tmp_path))
        finish(start(*inside, ANNOCOMB, *LARGE, tmp_path / "out"))
        assert len(pq.read_table(disk / "out")) == 9000


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_parquet_file_is_truncated(earlier, tmp_path, cli, kept):
    cli("generate", "--documents", 2500, "--out", tmp_path / "corpus")
    part = tmp_path / "corpus" / "part-00001.parquet"
    os.truncate(part, int(kept * part.stat().st_size))
    command = start(ANNOCOMB, "combine", tmp_path / "corpus", "--method", "union", "--out", earlier, "--overwrite")
    assert f"{part}: not a whole" in finish(command, status=2)[1]
    assert len(pq.read_table(earlier)) == 5


def test_a_corpus_that_lost_a_file_is_refused(tmp_path, cli):
    cli("generate", "--documents", 2500, "--out", tmp_path / "corpus")
    (tmp_path / "corpus" / "part-00001.parquet").unlink()
    assert "part-00001.parquet is missing" in cli.refusal("stats", tmp_path / "corpus")


def test_a_killed_study_resumes_to_the_same_result(tmp_path, cli, spark):
    cli("generate", "--documents", 40, "--sentences", 4, "--no-relations", "--out", tmp_path / "corpus")
    study = ("curve", tmp_path / "corpus", "--repeats", 2, "--batches", 2, "--out")
    driver = start(ANNOCOMB, *study, tmp_path / "killed", "--master", "local[1]", start_new_session=True)
    wait_for(lambda: len(finished_trials(tmp_path / "killed")) >= 3, driver)
    os.killpg(driver.pid, signal.SIGKILL)
    finish(driver, -signal.SIGKILL)
    assert not (tmp_path / "killed").exists()
    resumed = cli(*study, tmp_path / "killed", "--json")
    assert int(re.search(r"(\d+) kept", resumed.stderr)[1]) >= 3
    assert json.loads(resumed.stdout) == cli.json(*study, tmp_path / "undisturbed")
