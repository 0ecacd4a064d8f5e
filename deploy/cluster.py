"""A standalone Spark master and two workers on 127.0.0.1, until interrupted: python3 dev.py python deploy/cluster.py"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pyspark

HOST = "127.0.0.1"
WORKERS = 2
SPARK_HOME = Path(pyspark.__file__).parent
SECONDS_TO_START = 120


def start(stack: ExitStack, log: Path, role: str, *arguments: object) -> subprocess.Popen:
    environment = os.environ | {
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",  # it would take jobs without authentication
        # Each application unpacks a gigabyte of environment on each worker.
        "SPARK_WORKER_OPTS": "-Dspark.worker.cleanup.enabled=true -Dspark.worker.cleanup.interval=30 "
        "-Dspark.worker.cleanup.appDataTtl=60",
    }
    command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{role.lower()}.{role}"]
    command += ["--host", HOST, "--webui-port", 0, *arguments]
    output = stack.enter_context(log.open("w"))
    daemon = subprocess.Popen(list(map(str, command)), env=environment, stdout=output, stderr=output)
    stack.enter_context(daemon)
    stack.callback(daemon.terminate)
    return daemon


def await_line(daemon: subprocess.Popen, log: Path, words: str) -> str:
    """The rest of the log's line after these words, once it is there."""
    deadline = time.monotonic() + SECONDS_TO_START
    while "\n" not in (rest := log.read_text().partition(words)[2]):
        if daemon.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"Spark did not start:\n{log.read_text()[-2000:]}")
        time.sleep(0.2)
    return rest.splitlines()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7077, help="the master's port; 0 takes a free one")
    parser.add_argument("--cores", type=int, default=max(1, (os.cpu_count() or 1) // WORKERS), help="for each worker")
    parser.add_argument("--memory", default="4g", help="for each worker")
    options = parser.parse_args()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="annocomb-cluster-")))
        master = start(stack, folder / "master.log", "Master", "--port", options.port)
        url = await_line(master, folder / "master.log", "Starting Spark master at ")
        size = ("--cores", options.cores, "--memory", options.memory)
        logs = [folder / f"worker{number}.log" for number in range(WORKERS)]
        workers = [start(stack, log, "Worker", *size, "--work-dir", log.with_suffix(""), url) for log in logs]
        for worker, log in zip(workers, logs, strict=True):
            await_line(worker, log, "Successfully registered")
        print(url, flush=True)
        print(f"Ready, with logs in {folder}. Ctrl-C stops the cluster.", file=sys.stderr)
        master.wait()


if __name__ == "__main__":
    main()
