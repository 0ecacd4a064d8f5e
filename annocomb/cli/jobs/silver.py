"""Jobs for machine-labelled corpora."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
