"""The job that reviews annotators and their work."""

import click

from annocomb.cli.job import Job, Writes, corpus_argument, option
from annocomb.cli.jobs.combining import ANCHOR, TAGGER_ROUNDS

JOBS = [
    Job(
        "review",
        "Estimate how good each annotator is, and list the annotations most worth checking.",
        "corpus --out review",
        "annocomb.steps.reviewing:run",
        Writes.RESULTS,
        [
            corpus_argument(),
            option("--limit", type=click.IntRange(1, 1_000_000), default=10_000, help="The most rows in the queue."),
            TAGGER_ROUNDS,
            ANCHOR,
        ],
    )
]
