"""The corpus format, its views in memory, and the protocol that steps are written against."""
