"""Running annocomb as a process of its own, and catching it in the act."""

import os
import subprocess
import sys
import time
from pathlib import Path

from annocomb.runtime.java import ensure_java

PROGRAMS = Path(sys.executable).parent
ROOT = Path(__file__).resolve().parent.parent


def start(*command, **options):
    pipe = subprocess.PIPE
    return subprocess.Popen(list(map(str, command)), stdout=pipe, stderr=pipe, text=True, **options)


def finish(process, status=0):
    """Its stdout and stderr."""
    stdout, stderr = process.communicate(timeout=1500)
    assert process.returncode == status, f"{stdout[-3000:]}\n{stderr[-6000:]}"
    return stdout, stderr


def wait_for(condition, process):
    """Return as soon as the condition holds, which must be while the process runs."""
    deadline = time.monotonic() + 600
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def finished_trials(target):
    return list((target.parent / f".{target.name}.partial").glob("resume/[!.]*"))


def submit_environment():
    """For spark-submit: this environment's Python and Spark, on loopback."""
    ensure_java()
    return os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1"}
