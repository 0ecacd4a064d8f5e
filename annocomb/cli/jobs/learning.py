"""Jobs that train and apply models."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
