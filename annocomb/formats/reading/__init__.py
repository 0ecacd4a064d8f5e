"""From a heap of files to joined documents: everything about importing that is the same for all formats."""
