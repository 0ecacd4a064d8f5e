"""The job `train`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError, require_choice
from annocomb.learn.features import extract
from annocomb.learn.lexicon import Lexicon
from annocomb.learn.limits import MOST_CHARACTERS, collect_for_training
from annocomb.learn.model import Model
from annocomb.learn.relations.classifier import RelationClassifier, prepare
from annocomb.learn.storage import save_model
from annocomb.learn.taggers import new_tagger
from annocomb.learn.word_classes import learn_word_classes
from annocomb.silver.splits import in_splits, spared_splits
from annocomb.steps.context import Context
from annocomb.steps.result import Result, Table
from annocomb.steps.wording import counted
from annocomb.text.dictionary import Dictionary
from annocomb.text.tokens import Tokens


def run(
    context: Context,
    corpus: str,
    learner: str,
    splits: Sequence[str] | None,
    gazetteer: Sequence[str],
    unlabelled: str | None,
) -> Result:
    tagger = new_tagger(learner, context.seed)
    documents, notes = _training_documents(context.open(corpus).cached(), splits)
    batch = collect_for_training(documents)
    stored = Annotations.of(batch)
    annotations = stored.working()
    if not len(annotations.entities):
        raise InputError(f"{corpus}: there is no entity to train on, in {counted(len(batch), 'annotated document')}.")
    if references := int((stored.versions.finished & ~stored.versions.working).sum()):
        notes.append(
            f"Left out {counted(references, 'reference version')} of documents that annotators did too. "
            "To train on references, name them with --annotators."
        )

    lexicon = Lexicon(
        learn_word_classes(context.open(unlabelled, every_annotator=True).cached(), context.seed)
        if unlabelled
        else None,
        _gazetteer(gazetteer),
    )
    features = extract(batch, lexicon)
    tagger.fit(features, annotations)
    if not tagger.chains:
        raise InputError(f"{corpus}: no entity can be learnt ({_by_reason(tagger.unrepresented)}).")
    relations = None
    if len(annotations.relations):
        relations = RelationClassifier(context.seed).fit(prepare(batch, features.tokens), annotations)
    model = Model(tagger, lexicon, relations)
    save_model(model, context.output)
    return _result(model, features.tokens, annotations, notes)


def _training_documents(corpus: Dataset, splits: Sequence[str] | None) -> tuple[Dataset, list[str]]:
    """The annotated documents of the splits that may be trained on, and a note on the others."""
    if splits:
        present = corpus.reduce(
            lambda batch: set(batch["split"].drop_null().to_pylist()), lambda sets: set().union(*sets)
        )
        for name in splits:
            require_choice(name, sorted(present), "split")
    spared = () if splits else spared_splits(corpus)
    held_out = corpus.reduce(lambda batch: int(in_splits(batch, spared).sum()), sum) if spared else 0
    note = f"Left out {counted(held_out, 'document')} of held-out splits. To train on them, name them with --splits."
    return corpus.map(partial(_trainable, splits, spared)), [note] if held_out else []


def _trainable(splits: Sequence[str] | None, spared: Sequence[str], batch: pa.RecordBatch) -> pa.RecordBatch:
    versions = Annotations.of(batch).versions
    annotated = np.bincount(versions.doc[versions.finished], minlength=len(batch)) > 0
    return batch.filter(annotated & (in_splits(batch, splits) if splits else ~in_splits(batch, spared)))


def _gazetteer(files: Sequence[str]) -> Dictionary | None:
    if not files:
        return None
    from annocomb.learn.name_lists import read_names

    return Dictionary(read_names(files), ignore_case=True)


def _by_reason(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())


def _result(model: Model, tokens: Tokens, annotations: Annotations, notes: list[str]) -> Result:
    tagger, types = model.tagger, annotations.entities.type
    relation_types = model.relations.types if model.relations else []
    rows = [
        {"type": name, "entities": int(count), "layers": sum(name in chain.types for chain in tagger.chains)}
        for name, count in zip(types.names, np.bincount(types.codes), strict=True)
    ]
    answer = (
        f"Trained {tagger.learner} on {counted(len(annotations.entities), 'entity', 'entities')} of "
        f"{counted(len(tagger.types), 'type')}, in {counted(len(annotations.versions), 'version')} of "
        f"{counted(annotations.documents, 'document')} ({counted(len(tokens), 'token')})."
    )
    answers = [answer]
    if model.relations:
        answers.append(
            f"Trained a relation classifier on {counted(len(annotations.relations), 'relation')} of "
            f"{counted(len(relation_types), 'type')}."
        )
    if tagger.unrepresented:
        notes.append(f"Entities that could not be learnt as they are: {_by_reason(tagger.unrepresented)}.")
    data = {
        "learner": tagger.learner,
        "documents": annotations.documents,
        "versions": len(annotations.versions),
        "tokens": len(tokens),
        "entities": len(annotations.entities),
        "relations": len(annotations.relations),
        "entity_types": list(tagger.types),
        "relation_types": relation_types,
        "layers": [list(chain.types) for chain in tagger.chains],
        "unrepresented": tagger.unrepresented,
        "most_characters": MOST_CHARACTERS,
    }
    return Result(data, answers, [Table("types", "Entity types", rows)], notes)
