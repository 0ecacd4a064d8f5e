"""Documents as plain values that are easy to state in a test."""


def marked(document, number=0):
    """Each entity's type and the text that it covers."""
    return sorted((entity.type, covered(document, entity)) for entity in document.versions[number].entities)


def covered(document, entity):
    return "…".join(document.text[start:end] for start, end in entity.spans)


def linked(document, number=0):
    version = document.versions[number]
    names = [covered(document, entity) for entity in version.entities]
    return sorted((relation.type, names[relation.head], names[relation.tail]) for relation in version.relations)


def authors(documents):
    return {document.doc_id: [version.annotator for version in document.versions] for document in documents}


def brat(stem, text="p53 binds MDM2", annotations="T1\tGene 0 3\tp53\n"):
    return {f"{stem}.txt": text, f"{stem}.ann": annotations}
