"""A maximum-entropy classifier of relations between given entities."""
