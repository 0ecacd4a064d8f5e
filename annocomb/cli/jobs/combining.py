"""The job that combines versions."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
