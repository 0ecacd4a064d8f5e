"""brat standoff (.ann) and its BioNLP ancestor (.a1, .a2, .rel), each beside a .txt file."""

CONFIGURATION = "annotation.conf"
# The attribute that holds an annotator's note.
NOTE = "note"
# brat wants a database before every concept id.
NO_DATABASE = "id"
