"""Weekly: import the annotators' export, stop if they agree too little, then combine, study and report.

Each task runs one step of study.toml, beside this file. A step that is already done is skipped, so retries are cheap.
"""

import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG, Param
from airflow.sdk.exceptions import AirflowException, AirflowFailException

SHIPPED = os.environ.get("ANNOCOMB_DIST", "/opt/annocomb/dist")  # what deploy/build.py built
STUDY = str(Path(__file__).with_name("study.toml"))
BAD_INPUT, GATE_NOT_MET = "2", "3"


class AnnocombOperator(SparkSubmitOperator):
    def execute(self, context):
        try:
            super().execute(context)
        except AirflowException as error:
            status = re.search(r"Error code is: (\d+)", str(error))
            if status and status[1] in (BAD_INPUT, GATE_NOT_MET):
                raise AirflowFailException(f"annocomb ended with status {status[1]}; a retry cannot help.") from error
            raise


def task(name, *arguments):
    return AnnocombOperator(
        task_id=name,
        name=f"annocomb-{name}",
        conn_id="annocomb_spark",
        application=f"{SHIPPED}/jobs/run.py",
        py_files=f"{SHIPPED}/annocomb.zip",
        archives=f"{SHIPPED}/environment.tar.gz#environment",
        conf={
            "spark.pyspark.python": "environment/bin/python",
            "spark.pyspark.driver.python": f"{SHIPPED}/environment/bin/python",
        },
        application_args=[
            STUDY,
            "--out={{ params.results }}/{{ dag_run.run_after | ds }}",
            "--param=date={{ dag_run.run_after | ds }}",
            *(f"--param={key}={{{{ params.{key} }}}}" for key in ("export", "lowest_agreement", "methods", "repeats")),
            *arguments,
        ],
    )


with DAG(
    "annocomb",
    doc_md=__doc__,
    schedule="@weekly",
    start_date=datetime(2027, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
    params={
        "export": Param("/data/annotations", type="string", description="What the annotation tool exported."),
        "results": Param("/data/annocomb", type="string", description="Gets a folder for each day's run."),
        "lowest_agreement": Param(0.7, type="number", minimum=0, maximum=1),
        "methods": Param("paper,consensus", type="string"),
        "repeats": Param(20, type="integer", minimum=2),
    },
) as dag:
    steps = {name: task(name, f"--step={name}") for name in ("import", "agreement", "combine", "compare", "curve")}
    steps["import"] >> steps["agreement"] >> [steps["combine"], steps["compare"], steps["curve"]] >> task("report")
