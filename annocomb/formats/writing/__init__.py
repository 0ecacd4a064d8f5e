"""Everything about exporting that is the same for all formats."""
