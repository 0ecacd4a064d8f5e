"""The one list of jobs, which serves `annocomb JOB`, `spark-submit jobs/JOB.py` and the steps of `annocomb run`."""

from annocomb.cli.job import Job
from annocomb.cli.jobs import combining, files, learning, measuring, reviewing, running, silver, studies

_GROUPS = (files, measuring, combining, reviewing, learning, studies, silver, running)
JOBS: dict[str, Job] = {job.name: job for group in _GROUPS for job in group.JOBS}
