"""The names of formats, as people type them."""

import re
from collections.abc import Collection

from annocomb.corpus.errors import require_choice

_SYNONYMS = {
    "labelstudio": "label-studio",
    "bioc-xml": "bioc",
    "bionlp": "brat",
    "standoff": "brat",
    "bc2gm": "biocreative",
    "webanno-tsv": "webanno",
    "xmi": "uima",
    "txt": "text",
}


def format_named(name: str, known: Collection[str]) -> str:
    spelt = re.sub(r"[\s_]", "-", name.strip().lower())
    return require_choice(_SYNONYMS.get(spelt, spelt), known, "format")
