"""Matching, scoring, agreement and significance."""
