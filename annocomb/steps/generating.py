"""The job `generate`."""

from annocomb.corpus.errors import InputError
from annocomb.corpus.generate import Recipe
from annocomb.corpus.schema import CORPUS
from annocomb.steps.context import Context
from annocomb.steps.result import Result, Table


def run(
    context: Context,
    documents: int,
    qualities: tuple[float, ...],
    versions: tuple[int, ...],
    sentences: int,
    entity_types: int,
    relations: bool,
    reference: bool,
) -> Result:
    if len(versions) not in (1, 2) or not qualities or versions[0] > versions[-1] or versions[-1] > len(qualities):
        raise InputError(f"--versions takes the fewest and the most, such as 1,2, of the {len(qualities)} annotators.")
    span = (versions[0], versions[-1])
    recipe = Recipe(documents, qualities, span, sentences, entity_types, relations, reference, context.seed)
    context.engine.generate(recipe.parts(), lambda numbers: [recipe.batch(numbers)], CORPUS).write(context.output)
    rows = [{"annotator": name, "quality": q} for name, q in zip(recipe.annotators, qualities, strict=True)]
    return Result(
        {"documents": documents, "annotators": rows},
        answers=[f"Generated {documents:,} documents. Their text and their annotators are simulated."],
        tables=[Table("annotators", "The share of true entities that each annotator gets right", rows, ["quality"])],
    )
