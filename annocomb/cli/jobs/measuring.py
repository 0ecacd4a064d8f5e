"""Jobs that count and score."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
