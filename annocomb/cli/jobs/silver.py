"""Jobs for machine-labelled corpora."""

import click

from annocomb.cli.job import Job, Listed, Writes, corpus_argument, option

_GENE_TYPES = option(
    "--gene-types", type=Listed(), help="The types that the rules for genes apply to; by default, those named so."
)
_GENERIC = option(
    "--generic", multiple=True, metavar="TYPE=FILE", help="Words that cannot make a name of this type by themselves."
)

JOBS = [
    Job(
        "purify",
        "Drop, mend and add mentions of a machine-labelled corpus, and list every change.",
        "annocomb purify silver --out purified",
        "annocomb.steps.purifying:run",
        Writes.DATA,
        [
            corpus_argument(),
            option("--stages", type=Listed(), default="initial,filtered,processed", help="The stages to run."),
            _GENE_TYPES,
            _GENERIC,
        ],
    ),
    Job(
        "condense",
        "Keep the sentences that have an annotation.",
        "annocomb condense purified --out condensed",
        "annocomb.steps.condensing:run",
        Writes.DATA,
        [
            corpus_argument(),
            option("--fraction", type=click.FLOAT, default=1.0, help="Keep a seeded sample of this share of them."),
        ],
    ),
]
