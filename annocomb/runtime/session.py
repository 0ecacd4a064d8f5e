"""Starting Spark: on loopback and quietly when the session is ours, untouched under spark-submit."""

import os
import sys
from functools import cache
from pathlib import Path

from pyspark.sql import SparkSession

from annocomb.runtime.engine import under_spark_submit
from annocomb.runtime.java import ensure_java

_LOOPBACK = "127.0.0.1"
_LOG_SETTINGS = Path(__file__).with_name("log4j2.properties")


@cache
def _new_session(master: str) -> SparkSession:
    ensure_java()
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.maxResultSize": "0",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "2000",
    }
    # Rows are worked on in Python, so the JVM gains more from a quick start than from its optimising compiler.
    java_options = f"-Dlog4j2.configurationFile={_LOG_SETTINGS.as_uri()}"
    if master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = _LOOPBACK
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        settings |= {"spark.driver.host": _LOOPBACK, "spark.driver.bindAddress": _LOOPBACK, "spark.driver.memory": "2g"}
        java_options += " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings["spark.driver.extraJavaOptions"] = java_options
    return SparkSession.builder.master(master).appName("annocomb").config(map=dict(settings)).getOrCreate()


def spark_session(master: str | None = None) -> SparkSession:
    """The running session if there is one, spark-submit's if it started us, or else a new one."""
    if running := SparkSession.getActiveSession():
        return running
    if under_spark_submit():
        return SparkSession.builder.getOrCreate()
    return _new_session(master or "local[*]")
