"""Jobs that read and write other tools' files."""

import click

from annocomb.cli.job import INPUT, Job, Listed, Writes, corpus_argument, option

JOBS: list[Job] = [
    Job(
        "import",
        "Read exports of annotation tools into a corpus.\n\n"
        "Sources are files, folders, globs, gzip files or zip archives. The format, the annotators, the splits and "
        "the reference versions are inferred and printed; the options override them.",
        "exports/ --out corpus",
        "annocomb.steps.importing:run",
        Writes.DATA,
        [
            click.Argument(["sources"], type=INPUT, nargs=-1, required=True),
            option("--format", metavar="F", help="Read only this format, such as brat, conll or label-studio."),
            option("--annotator", metavar="NAME", multiple=True, help="Who made all sources; or repeat it for each."),
            option("--split", metavar="NAME", help="The split of all documents, or 'none'."),
            option("--reference", type=Listed(), help="The annotators whose versions are references, or 'none'."),
            option("--layout", metavar="PATTERN", help="How paths end, such as '{annotator}/*/{doc}'."),
            option("--join", type=click.Choice(["id", "text"]), help="What makes two records the same document."),
            option("--columns", type=Listed(), metavar="ROLE=NAME,...", help="Name columns or fields: id=pmid,..."),
            option("--tag-names", type=Listed(), help="The tags that the numbers 0, 1, ... stand for."),
            option("--layers", type=Listed(), help="The INCEpTION or WebAnno layers that hold the entities."),
            option("--spacy", metavar="MODEL", help="Add sentences, lemmas, parts of speech and chunks with spaCy."),
        ],
    ),
    Job(
        "export",
        "Write a corpus for another tool.\n\n"
        "The output is one file where the format allows, and otherwise a folder divided by annotator and split. "
        "Whatever the format cannot hold is counted.",
        "combined --format conll --out train.conll",
        "annocomb.steps.exporting:run",
        Writes.DATA,
        [
            corpus_argument(),
            option(
                "--format",
                metavar="F",
                required=True,
                help="brat, conll, jsonl, label-studio, doccano, prodigy, bioc, bioc-json, pubtator or csv.",
            ),
        ],
    ),
]
