"""The job that combines versions."""

import click

from annocomb.cli.job import INPUT, METHOD, Job, Listed, Writes, corpus_argument, option

TAGGER_ROUNDS = option(
    "--tagger-rounds",
    type=click.IntRange(0, 10),
    default=2,
    help="How often taggers are trained on the consensus to advise it; 0 is fastest.",
)
ANCHOR = option(
    "--anchor", is_flag=True, help="Take the corpus's reference versions as the truth, and learn from them."
)

JOBS = [
    Job(
        "combine",
        "Make one version of each document out of several.",
        "corpus --out combined",
        "annocomb.steps.combining:run",
        Writes.DATA,
        [
            corpus_argument(),
            option(
                "--method",
                type=METHOD,
                default="consensus",
                help="consensus, vote, dawid-skene, all, union, intersection, one-random, best-ner, best-re or "
                "consistent.",
            ),
            option("--decisions", type=INPUT, help="A queue from `review`, with decisions filled in."),
            TAGGER_ROUNDS,
            ANCHOR,
            option("--min-votes", type=click.IntRange(1), help="vote: keep what this many marked."),
            option(
                "--min-share",
                type=click.FloatRange(0, 1, min_open=True),
                help="vote: keep what at least this share marked. By default more than half, so that a tie loses.",
            ),
            option("--characters", is_flag=True, help="vote: count by character, so that differing boundaries agree."),
            option("--prefer", type=Listed(), help="consistent: annotators, the most preferred first."),
        ],
    )
]
