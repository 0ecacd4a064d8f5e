"""The job that finds doubtful annotations."""

from annocomb.cli.job import Job

JOBS: list[Job] = []
