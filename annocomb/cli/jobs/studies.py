"""Jobs that train many models and compare them."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
