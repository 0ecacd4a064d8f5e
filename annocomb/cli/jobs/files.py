"""Jobs that read and write other tools' files."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
