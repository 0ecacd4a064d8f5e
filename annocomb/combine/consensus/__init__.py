"""The default method: a model of how each annotator errs, fitted without gold. See docs/methods/consensus.md."""
