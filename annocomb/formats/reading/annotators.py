"""Who made each version. Where no field says so, it is the level of the path at which documents recur."""

import posixpath
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import pyarrow as pa

from annocomb.corpus.errors import InputError
from annocomb.formats.reading.census import Census
from annocomb.formats.reading.keys import Keying
from annocomb.formats.reading.names import bare, is_a_reference, names_a_reference
from annocomb.formats.reading.options import Options
from annocomb.formats.reading.rows import Row, rows_of

# Texts also recur by chance, as short sentences do. These are the shares of a folder's text that must recur for
# its entries to be annotators: in the folder where the share is highest, and at any other level.
_LEAST_SHARE, _LEAST_SHARE_ELSEWHERE = 0.02, 0.25

# Kinds of evidence. A fork is a folder below which the paths of one document's versions part.
_FORK, _FORK_TO_REFERENCE, _SAME_FIELD, _COVERS = range(4)
Evidence = Counter[tuple[int, str, str, str]]


def groups_of(batch: pa.RecordBatch) -> Iterator[list[Row]]:
    keys = batch["key"].to_pylist()
    return (list(group) for _, group in groupby(rows_of(batch), lambda row: keys[row.number]))


def shared_depth(census: Census) -> int:
    """How many levels all paths with versions have in common."""
    return len(posixpath.commonprefix([place.split("/") for place in census.places]))


def gather_evidence(batch: pa.RecordBatch, shared: int) -> Evidence:
    """From rows grouped by their key."""
    patterns: Counter[frozenset[tuple[str, str | None]]] = Counter()
    evidence: Evidence = Counter()
    for group in groups_of(batch):
        if len(group) == 1:
            continue
        versions = [row for row in group if row.annotated]
        for split in {row.split for row in versions} - {None} or {None}:
            together = [row for row in versions if row.split in (split, None)]
            patterns[frozenset((row.place, row.annotator) for row in together)] += sum(
                row.length + 1 for row in together
            )
        # A BioCreative file lists mentions only, and so speaks for all sentences of a file that it draws on.
        for place, annotator in {(row.place, row.annotator or "") for row in versions if row.format == "biocreative"}:
            evidence.update((_COVERS, row.place, place, annotator) for row in group if not row.annotated)
    for pattern, characters in patterns.items():
        for kind, fork in _forks_of(pattern, shared):
            evidence[kind, fork, "", ""] += characters
    return evidence


def add_evidence(parts: Iterable[Evidence]) -> Evidence:
    total: Evidence = Counter()
    for part in parts:
        total.update(part)
    return total


def _forks_of(pattern: frozenset[tuple[str, str | None]], shared: int) -> set[tuple[int, str]]:
    by_field: dict[str | None, list[str]] = {}
    for place, annotator in pattern:
        by_field.setdefault(annotator, []).append(place)
    found = {(_SAME_FIELD, fork) for name, places in by_field.items() if name for fork in _partings(places)}
    if found or None in by_field:
        places = {place for place, _ in pattern}
        references = {place for place in places if _reference_level(place, shared) is not None}
        found |= {(_FORK_TO_REFERENCE, fork) for fork in _partings(places)}
        found |= {(_FORK, fork) for fork in _partings(places - references)}
        found |= {(_FORK, fork) for fork in _partings(references) if _reference_level(fork, shared) is not None}
    return found


def _partings(places: Iterable[str]) -> set[str]:
    steps = sorted(place.split("/") for place in set(places))
    return {"/".join(posixpath.commonprefix(pair)) for pair in pairwise(steps)}


def _reference_level(place: str, shared: int) -> int | None:
    return next(
        (level for level, name in enumerate(place.split("/")) if level >= shared and names_a_reference(name)), None
    )


class Author(NamedTuple):
    name: str
    reference: bool


@dataclass(frozen=True)
class Naming:
    by_place: dict[str, Author]  # for the versions whose file names nobody
    overruled: set[str]  # places whose fields cannot tell annotators apart
    repeating: set[str]  # places that repeat versions of others, as overlapping exports do
    fixed: bool  # an option names the annotators
    references: tuple[str, ...] | None
    covers: dict[str, list[tuple[str, str | None]]]  # the places and annotators that speak for all texts of a place
    notes: Sequence[str]

    def author(self, place: str, annotator: str | None) -> Author:
        name, reference = self.by_place[place]
        if annotator is not None:
            name = name if place in self.overruled else annotator
            reference = is_a_reference(annotator) or (reference and not self.fixed)
        return Author(name, reference if self.references is None else name in self.references)

    def counter(self, place: str, annotator: str | None) -> Hashable:
        """Under whom a copy of a text is counted: an author's next copy is a new document, unless files overlap."""
        return self.author(place, annotator), place if place in self.repeating else None

    @classmethod
    def decide(
        cls, census: Census, keying: Keying, evidence: Evidence, options: Options, sources: Sequence[str]
    ) -> "Naming":
        found: dict[int, dict[str, int]] = {kind: {} for kind in (_FORK, _FORK_TO_REFERENCE, _SAME_FIELD)}
        covers: dict[str, list[tuple[str, str | None]]] = {}
        for (kind, place, other, annotator), characters in sorted(evidence.items()):
            if kind == _COVERS:
                covers.setdefault(place, []).append((other, annotator or None))
            else:
                found[kind][place] = characters
        forks, to_reference, same_field = (_beyond_chance(each, census, keying) for each in found.values())
        fixed = bool(options.annotator or (keying.layout and "annotator" in keying.layout.roles))
        if fixed and same_field:
            raise InputError(
                f"The same documents recur in several entries of '{min(same_field)}/', and would have two versions by "
                "one annotator. Give --annotator once for each source, or a --layout that tells them apart."
            )
        paths = _Paths(census, keying, forks or to_reference, sources)
        repeating = {place for place in census.places if not same_field.isdisjoint(_folders(place))}
        references = {place for place in repeating if _reference_level(place, paths.shared) is not None}
        fields = {annotator for place in repeating - references for annotator in census.places[place].annotators}
        # A field that is the same everywhere, such as 'admin', names nobody.
        overruled = repeating if len(fields - {None}) <= 1 else references
        by_place = {place: paths.author(place) for place in census.places}
        notes = [] if fixed else _explanation(census, paths.forks, overruled, set(found[_FORK]) - forks)
        return cls(by_place, overruled, repeating, fixed, options.reference, covers, notes)


def _folders(place: str) -> list[str]:
    """The place and the folders above it, outermost first."""
    steps = place.split("/")
    return ["/".join(steps[:depth]) for depth in range(1, len(steps) + 1)]


def _beyond_chance(recurring: dict[str, int], census: Census, keying: Keying) -> set[str]:
    if not keying.by_text or not recurring:
        return set(recurring)
    characters: Counter[str] = Counter()
    for place, facts in census.places.items():
        for folder in _folders(place):
            characters[folder] += facts.characters + facts.versions
    shares = {fork: count / characters[fork] for fork, count in recurring.items()}
    level = max(shares, key=lambda fork: recurring[fork]).count("/")
    return {
        fork
        for fork, share in shares.items()
        if share >= (_LEAST_SHARE if fork.count("/") == level else _LEAST_SHARE_ELSEWHERE)
    }


class _Paths:
    def __init__(self, census: Census, keying: Keying, forks: set[str], sources: Sequence[str]) -> None:
        self.forks, self.splits, self.shared = forks, keying.split_words, shared_depth(census)
        levels = Counter(fork.count("/") + 1 for fork in sorted(forks))
        self.usual_level = levels.most_common(1)[0][0] if levels else None
        self.only_place = len(census.places) == 1
        self.one_annotator = not forks and all(len(place.annotators) == 1 for place in census.places.values())
        self.above = [step for step in posixpath.commonprefix([source.split("/") for source in sources]) if step]
        entries = {folder for place in census.places for folder in _folders(place)}
        self.namesakes = Counter((entry.rpartition("/")[0], bare(entry.rpartition("/")[2])) for entry in entries)

    def author(self, place: str) -> Author:
        steps = place.split("/")
        reference = _reference_level(place, self.shared)
        levels = [level for level, folder in enumerate(_folders(place), 1) if folder in self.forks]
        if reference is not None:
            return Author(self._name(steps, max([reference, *levels])), True)
        if levels or self.usual_level:
            return Author(self._name(steps, levels[-1] if levels else self.usual_level or 0), False)
        # One annotator, named after what holds all the files.
        common = steps[: self.shared]
        called = [name for level, name in enumerate(common) if (names_a_reference if level else is_a_reference)(name)]
        if called and self.one_annotator:
            return Author(bare(called[-1], self.splits), True)
        is_file = self.only_place and bare(steps[-1]) != steps[-1] and steps[-1] != "GENE.eval"
        return Author(self._name(steps, len(steps) - 1 if is_file else 0), False)

    def _name(self, steps: list[str], level: int) -> str:
        level = min(level, len(steps) - 1)
        if self.namesakes["/".join(steps[:level]), bare(steps[level])] > 1:
            return steps[level]
        names = (bare(name, self.splits) for name in [*steps[level::-1], *reversed(self.above)])
        return next(filter(None, names), "annotator")


def _explanation(census: Census, forks: set[str], overruled: set[str], by_chance: set[str]) -> list[str]:
    notes = []
    fields = {annotator for place in census.places.values() for annotator in place.annotators}
    if fields - {None} and len(overruled) < len(census.places):
        notes.append("Annotators: as the files name them.")
    if forks and (None in fields or overruled):
        shown = ", ".join(f"{fork}/" for fork in sorted(forks)[:3]) + (", ..." if len(forks) > 3 else "")
        notes.append(f"Annotators: the entries of {shown}, among which documents recur. --layout says otherwise.")
    elif None in fields:
        notes.append("Annotators: no document recurs between folders or files, so they are taken as one annotator's.")
    if by_chance and not forks:
        notes.append(
            f"A few texts recur in {min(by_chance)}/, as by chance. If its entries are annotators, pass --layout."
        )
    return notes
