"""Which models to train, and what their counts mean."""
