"""A generated corpus with complete labels, and a patchy copy of it as silver."""

import numpy as np

from annocomb.corpus.document import from_batch
from annocomb.corpus.generate import Recipe


def complete(documents, seed=0):
    batch = Recipe(documents, qualities=(1.0,), versions=(1, 1), types=1, relations=False, seed=seed).batch()
    return [
        document._replace(
            doc_id=f"{seed}-{document.doc_id}",
            versions=[
                v._replace(entities=tuple(e._replace(type="Gene") for e in v.entities)) for v in document.versions
            ],
        )
        for document in from_batch(batch)
    ]


def patchy(documents, share):
    random = np.random.default_rng(0)
    return [
        document._replace(
            versions=[
                v._replace(entities=tuple(e for e in v.entities if random.random() < share)) for v in document.versions
            ]
        )
        for document in documents
    ]


def places(documents):
    return {(document.doc_id, *entity[:2]) for document in documents for entity in document.versions[0].entities}
