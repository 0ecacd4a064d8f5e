import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from annocomb.cli.main import annocomb

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    folder = os.environ.get("ANNOCOMB_CORPORA")
    if not folder:
        pytest.skip("set ANNOCOMB_CORPORA to the folder of real corpora")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def spark():
    """The one Spark session of the test run. Jobs use it when given --master, and studies always."""
    from annocomb.runtime.session import spark_session

    session = spark_session("local[2]")
    session.conf.set("spark.sql.shuffle.partitions", "3")
    return session


class Cli:
    """Runs `annocomb ...` in this process."""

    def __call__(self, *arguments, status=0):
        outcome = CliRunner().invoke(annocomb, [str(argument) for argument in arguments], catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def refusal(self, *arguments):
        """The message of a job that must end with status 2."""
        return self(*arguments, status=2).stderr


@pytest.fixture(scope="session")
def cli():
    return Cli()
