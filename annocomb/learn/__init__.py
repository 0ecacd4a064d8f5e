"""Features, taggers, the relation classifier and model files."""
