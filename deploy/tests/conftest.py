"""The slow tests: a real standalone cluster, real installations and a real Airflow."""

import sys
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from tests.conftest import cli, spark  # noqa: F401 - fixtures
from tests.processes import PROGRAMS, ROOT, finish, start, submit_environment


class Cluster(NamedTuple):
    url: str
    process: psutil.Process
    shipped: Path

    def submit(self, job, *arguments, archive=False):
        """Start a job outside the checkout. Its Python has the dependencies alone; annocomb comes from the zip."""
        python = self.shipped / "environment" / "bin" / "python"
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.pyspark.driver.python": python,
            "spark.pyspark.python": "environment/bin/python" if archive else python,
        }
        options = ["--master", self.url, "--py-files", self.shipped / "annocomb.zip"]
        options += ["--archives", f"{self.shipped}/environment.tar.gz#environment"] if archive else []
        options += [f"--conf={name}={value}" for name, value in settings.items()]
        command = [PROGRAMS / "spark-submit", *options, self.shipped / "jobs" / f"{job}.py", *arguments]
        return start(*command, cwd=self.shipped.parent, env=submit_environment())


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped") / "dist"
    finish(start(sys.executable, ROOT / "deploy" / "build.py", folder))
    return folder


@pytest.fixture(scope="session")
def cluster(shipped):
    command = [sys.executable, ROOT / "deploy" / "cluster.py", "--port", 0, "--cores", 1]
    with start(*command, cwd=shipped.parent, env=submit_environment()) as running:
        try:
            url = running.stdout.readline().strip()
            assert url.startswith("spark://127.0.0.1:"), running.stderr.read()
            yield Cluster(url, psutil.Process(running.pid), shipped)
        finally:
            running.terminate()
