"""Jobs that count and score."""

import click

from annocomb.cli.job import INPUT, Job, Listed, Writes, corpus_argument, option

_MATCH = option(
    "--match",
    type=click.Choice(["exact", "overlap", "token"]),
    default="exact",
    help="Entities of one type match if they are equal, or if they overlap; or each token counts.",
)

JOBS = [
    Job(
        "stats",
        "Count documents, versions and annotations, by split, annotator and type.",
        "corpus",
        "annocomb.steps.stats:run",
        Writes.RESULTS_IF_ASKED,
        [corpus_argument()],
    ),
    Job(
        "agreement",
        "Measure how well annotators agree, and on what they do not.",
        "corpus --fail-under 0.8 --out agreement",
        "annocomb.steps.agreement:run",
        Writes.RESULTS_IF_ASKED,
        [
            corpus_argument(),
            _MATCH,
            option("--kappa", is_flag=True, help="Add Cohen's and Fleiss' kappa and Krippendorff's alpha, on tokens."),
            option(
                "--fail-under",
                type=click.FloatRange(0, 1),
                metavar="F1",
                help="End with status 3 unless entity agreement reaches this fraction.",
            ),
        ],
    ),
    Job(
        "score",
        "Precision, recall and F1 against a gold corpus.",
        "tagged --gold test",
        "annocomb.steps.scoring:run",
        Writes.RESULTS_IF_ASKED,
        [
            corpus_argument(),
            option("--gold", type=INPUT, required=True, help="The corpus or export with the right answers."),
            _MATCH,
            option("--splits", type=Listed(), help="Score only the gold's documents of these splits."),
        ],
    ),
]
