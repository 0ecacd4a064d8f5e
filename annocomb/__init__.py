"""Measure, combine and clean several annotations of the same text."""

__version__ = "0.1.0"
