"""Jobs for machine-labelled corpora."""

import click

from annocomb.cli.job import NAMED_INPUT, Job, Listed, Writes, corpus_argument, option

PURIFY = Job(
    "purify",
    "Drop, mend and add mentions of a machine-labelled corpus, and list every change.",
    "silver --repair --out purified",
    "annocomb.steps.purifying:run",
    Writes.DATA,
    [
        corpus_argument(),
        option("--stages", type=Listed(), default="initial,filtered,processed", help="The stages to run."),
        option("--gene-types", type=Listed(), help="Where the rules for genes apply. By default, types named so."),
        option(
            "--generic",
            type=NAMED_INPUT,
            multiple=True,
            metavar="TYPE=FILE",
            help="Words that cannot make a name of this type by themselves.",
        ),
        option("--repair", is_flag=True, help="Then learn from the corpus itself what it missed or got wrong."),
    ],
)
CONDENSE = Job(
    "condense",
    "Keep the sentences that have an annotation.",
    "purified --out condensed",
    "annocomb.steps.condensing:run",
    Writes.DATA,
    [
        corpus_argument(),
        option("--fraction", type=click.FLOAT, default=1.0, help="Keep a seeded sample of this share of them."),
        option("--smart", is_flag=True, help="Also keep the unannotated sentences that seem to hold no mention."),
    ],
)

JOBS = [PURIFY, CONDENSE]
