"""Cleaning machine-labelled corpora."""
