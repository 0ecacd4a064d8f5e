"""Sentences, lemmas, parts of speech and noun chunks from a spaCy pipeline."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa

from annocomb.corpus.document import Span, Token
from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import replace_columns

# spaCy's parser needs memory in proportion to the text, so a longer document is given to it in pieces.
_PIECE_CHARACTERS = 50_000


def with_spacy_tags(model: str) -> Callable[[pa.RecordBatch], pa.RecordBatch]:
    """A batch function. Each executor loads the model by its name, once; this checks that it can be loaded."""
    _pipeline(model)
    return partial(_tagged, model=model)


@lru_cache(1)
def _pipeline(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise InputError("--spacy needs spaCy. Install it with: pip install 'annocomb[spacy]'") from None
    try:
        pipeline = spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise InputError(
            f"The spaCy model '{model}' cannot be loaded. Install it, or give its folder. {error}"
        ) from None
    if not {"parser", "senter", "sentencizer"} & set(pipeline.pipe_names):
        pipeline.add_pipe("sentencizer")
    return pipeline


def _tagged(batch: pa.RecordBatch, model: str) -> pa.RecordBatch:
    """Given tokens, tags and sentences stay; spaCy supplies what is missing."""
    pipeline = _pipeline(model)
    texts, given_tokens, given_sentences = (batch[name].to_pylist() for name in ("text", "tokens", "sentences"))
    pieces = ((text[start:end], (row, start)) for row, text in enumerate(texts) for start, end in _pieces(text))
    tokens: list[list[Token]] = [[] for _ in texts]
    sentences: list[list[Span]] = [[] for _ in texts]
    for parsed, (row, start) in pipeline.pipe(pieces, as_tuples=True, batch_size=32):
        tokens[row] += _tokens(parsed, start)
        words = ([word for word in sentence if not word.is_space] for sentence in parsed.sents)
        sentences[row] += [Span(start + each[0].idx, start + each[-1].idx + len(each[-1])) for each in words if each]
    tokens = [_completed(given, found) if given else found for given, found in zip(given_tokens, tokens, strict=True)]
    sentences = [
        [Span(**each) for each in given or ()] or found for given, found in zip(given_sentences, sentences, strict=True)
    ]
    return replace_columns(
        batch, tokens=pa.array(tokens, batch["tokens"].type), sentences=pa.array(sentences, batch["sentences"].type)
    )


def _pieces(text: str) -> Iterator[Span]:
    start = 0
    while len(text) - start > _PIECE_CHARACTERS:
        limit = start + _PIECE_CHARACTERS
        breaks = (text.rfind(mark, limit - _PIECE_CHARACTERS // 2, limit) + len(mark) for mark in ("\n", ". ", " "))
        end = next((position for position in breaks if position > start + 2), limit)
        yield Span(start, end)
        start = end
    yield Span(start, len(text))


def _tokens(parsed: Any, start: int) -> list[Token]:
    chunks: list[str | None] = [None] * len(parsed)
    if parsed.has_annotation("DEP") and parsed.noun_chunks_iterator is not None:
        chunks = ["O"] * len(parsed)
        for chunk in parsed.noun_chunks:
            chunks[chunk.start : chunk.end] = ["B-NP", *["I-NP"] * (len(chunk) - 1)]
    return [
        Token(
            start + word.idx, start + word.idx + len(word), word.lemma_ or None, word.tag_ or word.pos_ or None, chunk
        )
        for word, chunk in zip(parsed, chunks, strict=True)
        if not word.is_space
    ]


def _completed(given: list[dict[str, Any]], found: list[Token]) -> list[Token]:
    """Each given token, with the tags that it lacks from spaCy's token at its start."""
    completed, number = [], 0
    for token in sorted((Token(**each) for each in given), key=lambda token: token.start):
        while number + 1 < len(found) and found[number].end <= token.start:
            number += 1
        theirs = found[number][2:] if found else (None, None, None)
        completed.append(
            Token(token.start, token.end, *(own or other for own, other in zip(token[2:], theirs, strict=True)))
        )
    return completed
