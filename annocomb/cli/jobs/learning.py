"""Jobs that train and apply models."""

import click

from annocomb.cli.job import INPUT, LEARNER, Job, Listed, Writes, corpus_argument, option

JOBS = [
    Job(
        "train",
        "Train an entity tagger, and a relation classifier if there are relations.",
        "combined --out model",
        "annocomb.steps.training:run",
        Writes.DATA,
        [
            corpus_argument(),
            option("--learner", type=LEARNER, default="crf", help="The entity learner: crf, crfsuite or maxent."),
            option("--splits", type=Listed(), help="Train on these splits; by default, on all but the held-out ones."),
            option("--gazetteer", type=INPUT, multiple=True, help="A list of names, whose matches become features."),
            option("--unlabelled", type=INPUT, help="More text of the same kind, to draw word classes from."),
            option("--silver", type=INPUT, help="A machine-labelled corpus to learn from before this one."),
            option("--repair", is_flag=True, help="The corpus is machine-labelled and misses mentions: mend it first."),
        ],
    ),
    Job(
        "tag",
        "Annotate documents with a trained model or with a dictionary.",
        "abstracts --model model --out tagged",
        "annocomb.steps.tagging:run",
        Writes.DATA,
        [
            corpus_argument(),
            option("--model", type=INPUT, help="A folder that `train` wrote."),
            option("--dictionary", type=INPUT, multiple=True, help="A list of names to find."),
            option("--name", help="The new version's annotator; by default 'tagger' or 'dictionary'."),
            option("--keep", is_flag=True, help="Keep the documents' other versions too."),
            option(
                "--outside-bias",
                type=click.FloatRange(-10, 10),
                default=0.0,
                help="Above 0 a model finds more entities, below 0 fewer. Try 1.",
            ),
            option("--type", "entity_type", help="The type of all the dictionary's names."),
            option("--ignore-case", is_flag=True, help="Match the dictionary's names in any letter case."),
        ],
    ),
]
