"""An exported project: annotation/DOCUMENT/USER, curation/DOCUMENT/, and the state of each in exportedproject*.json."""

import re
from typing import Any

import orjson

from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import ANNOTATOR, FINISHED, REFERENCE, REJECTED, UNFINISHED
from annocomb.formats.reading.files import File, read_file
from annocomb.formats.reading.source import MALFORMED, Part, stem_of, suffix_of

_DESCRIPTION = re.compile(r"(.*)/exportedproject\d*\.json")
_IN_A_PROJECT = re.compile(r"(.*)/(annotation|curation)/([^/]+)/(?:[^/]+/)?[^/]+")
# A single document's export keeps the document's name, with its extension, as that of a folder.
_IN_A_DOCUMENT_FOLDER = re.compile(r"(?:(.*)/)?()([^/]+\.txt)/(?:[^/]+/)?[^/]+\.(?:tsv|xmi|json)")
_STATUS = {"FINISHED": FINISHED, "IGNORE": REJECTED, "CURATION_FINISHED": FINISHED, None: FINISHED}
CURATOR, _NOBODY = "curation", "INITIAL_CAS"


def arranged(parts: list[Part]) -> list[Part]:
    """Give each file of a project its document, annotator and status, and leave out the project's other files."""
    if not any(
        "annotation/" in part.file.path
        or "curation/" in part.file.path
        or ".txt/" in part.file.path
        or "exportedproject" in part.file.path
        for part in parts
    ):
        return parts
    states = {found[1]: _states(part.file) for part in parts if (found := _DESCRIPTION.fullmatch(part.file.path))}
    result, annotated, sources = [], set(), []
    for part in parts:
        path = part.file.path
        project = next((root for root in states if path.startswith(f"{root}/")), None)
        found = _IN_A_PROJECT.fullmatch(path)
        if not found or (project is None and (suffix_of(path) not in ("tsv", "xmi") and "." not in found[3])):
            found = _IN_A_DOCUMENT_FOLDER.fullmatch(path) if project is None else None
        if found and stem_of(path).lower() != "typesystem":
            facts = _facts(found[2], found[3], stem_of(path), states.get(found[1], {}))
            result.append(_in_project(part, found[1] or "project")._replace(facts=facts))
            annotated.add((found[1], found[3]))
        elif project is None:
            result.append(part)
        elif path.startswith(f"{project}/source/") and path.endswith(".txt"):
            sources.append((project, part))
    for project in states:
        if any(part.file.path.startswith(f"{project}/annotation_ser/") for part in parts) and project not in dict(
            annotated
        ):
            raise InputError(
                f"{project}: the annotations are in Java's binary form alone. Export the project again with UIMA CAS "
                "or WebAnno TSV 3 as its secondary format."
            )
    for project, part in sources:
        if (project, name := part.file.path.rpartition("/")[2]) not in annotated:
            result.append(_in_project(part, project)._replace(format="text", facts={"id": name}))
    return result


def _in_project(part: Part, project: str) -> Part:
    """Without the document's folder in its path, since 'blood test.txt' names no split."""
    return part._replace(file=part.file._replace(path=f"{project}/{part.file.path.rpartition('/')[2]}"))


def _states(file: File) -> dict[tuple[str, str], str]:
    """By document and user."""
    try:
        project = orjson.loads(read_file(file).decode("utf-8-sig"))
        curated = {(each["name"], CURATOR): each["state"] for each in project.get("source_documents") or ()}
        return curated | {
            (each["name"], each["user"]): each["state"] for each in project.get("annotation_documents") or ()
        }
    except MALFORMED as error:
        raise InputError(f"{file.name}: the project's description cannot be read ({error}).") from None


def _facts(folder: str, document: str, user: str, states: dict[tuple[str, str], str]) -> dict[str, Any]:
    curated = folder == "curation" or user == "CURATION_USER"
    user = CURATOR if curated else user
    return {
        "id": document,
        "named": True,
        "annotator": user,
        "annotated": user != _NOBODY,
        "role": REFERENCE if curated else ANNOTATOR,
        "status": _STATUS.get(states.get((document, user)), UNFINISHED),
    }
