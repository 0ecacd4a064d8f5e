"""What every job is given besides its own options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from annocomb.corpus.dataset import Dataset
from annocomb.corpus.hashing import DEFAULT_SEED
from annocomb.corpus.selection import Selection
from annocomb.runtime.console import note
from annocomb.runtime.engine import Engine
from annocomb.runtime.local import LocalEngine
from annocomb.runtime.parquet import corpus_files, read_corpus, require_sound_ids

if TYPE_CHECKING:
    from annocomb.runtime.trials import TrialRunner


@dataclass(frozen=True)
class Context:
    engine: Engine = field(default_factory=LocalEngine)
    seed: int = DEFAULT_SEED
    selection: Selection = field(default_factory=Selection)
    skip_bad: bool = False
    out: str | None = None  # where to write; it is moved to `target` when the job has succeeded
    target: str | None = None  # the user's --out, for messages and for what must outlive a failed run
    datasets: Mapping[str, Dataset] = field(default_factory=dict)  # a caller's own rows, by the location they stand at

    @property
    def output(self) -> str:
        """`out`, for the jobs that cannot run without one."""
        assert self.out is not None
        return self.out

    @property
    def trials(self) -> "TrialRunner":
        from annocomb.runtime.trials import TrialRunner

        assert self.target is not None
        return TrialRunner(self.output, self.target)

    def with_references(self, kept: bool = True) -> "Context":
        """For a job that judges by a corpus's own references, which --annotators must then not take away."""
        return replace(self, selection=replace(self.selection, with_references=kept))

    def open(self, location: str, *, every_annotator: bool = False, texts_from: Dataset | None = None) -> Dataset:
        """The corpus or raw export at a location. A gold or test corpus is exempt from --annotators.

        An export of annotations alone takes its texts from `texts_from`.
        """
        if location in self.datasets:
            corpus = self.datasets[location]
        elif files := corpus_files(location):
            require_sound_ids(self.engine, location, files)
            corpus = read_corpus(self.engine, files)
        else:
            from annocomb.steps.importing import read_export

            corpus = read_export(self, location, texts_from=texts_from)
        return self.selected(corpus, every_annotator=every_annotator)

    def selected(self, corpus: Dataset, *, every_annotator: bool = False) -> Dataset:
        selection = self.selection
        if every_annotator:
            selection = replace(selection, annotators=())
        elif selection:
            for message in selection.unmatched(corpus):
                note(f"Note: {message}")
        return corpus.map(selection.apply) if selection else corpus

    def write_side_table(self, name: str, rows: Dataset) -> int:
        """Store a table inside an output corpus, named so that no reader of the corpus takes it for documents."""
        return rows.write(f"{self.output}/_{name}", suffix=".pq")
