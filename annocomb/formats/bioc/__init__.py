"""BioC, in XML and in JSON: documents of passages, with annotations whose offsets count from the document's start."""
