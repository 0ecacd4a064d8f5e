"""Writing BioC, as XML or JSON. Offsets count code points, as those of PubTator and the `bioc` library do."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any
from xml.sax.saxutils import escape

import orjson

from annocomb.corpus.document import Document, Entity, Relation, Version
from annocomb.corpus.schema import REFERENCE
from annocomb.formats.bioc.passages import Node
from annocomb.formats.bioc.reader import PASSAGE_INFONS, USUAL_INFONS
from annocomb.formats.pubtator import PASSAGES, passage_starts
from annocomb.formats.writing.writer import Export, Writer

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECIAL = re.compile('[&<>"\r\n\t]')
_REFERENCES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}


def _document(document: Document, versions: Sequence[Version]) -> Node:
    version, text, meta = versions[0] if versions else Version(""), document.text, document.meta or {}
    starts = passage_starts(document, version)
    described = (
        orjson.loads(meta[PASSAGE_INFONS]) if PASSAGE_INFONS in meta else USUAL_INFONS if len(starts) == 2 else []
    )
    passages: list[dict[str, Any]] = [
        {
            "infons": described[number] if len(described) == len(starts) else {},
            "offset": start,
            "text": text[start : end - 1],
        }
        | {"sentences": [], "annotations": [], "relations": []}
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(text) + 1], strict=True))
    ]
    for number, entity in enumerate(version.entities):
        concepts = {"identifier": ",".join(entity.concepts)} if entity.concepts else {}
        passages[bisect_right(starts, entity.start) - 1]["annotations"].append(
            {
                "id": str(number),
                "infons": _infons(entity) | concepts,
                "text": " ".join(text[start:end] for start, end in entity.spans),
                "locations": [{"offset": start, "length": end - start} for start, end in entity.spans],
            }
        )
    relations: list[dict[str, Any]] = [
        {
            "infons": _infons(relation) | ({"symmetric": "true"} if relation.symmetric else {}),
            "nodes": [{"refid": str(relation.head), "role": "Arg1"}, {"refid": str(relation.tail), "role": "Arg2"}],
        }
        for relation in version.relations
    ]
    relations += [
        {
            "infons": {**(link.attributes or {}), "entity1": link.head, "entity2": link.tail, "type": link.type},
            "nodes": [],
        }
        for link in version.concept_relations or ()
    ]
    own = {"annotator": version.annotator, "role": version.role == REFERENCE and REFERENCE, "split": document.split}
    infons = {key: value for key, value in meta.items() if key not in (PASSAGES, PASSAGE_INFONS)}
    return {
        "id": document.doc_id,
        "infons": infons | {key: value for key, value in own.items() if value},
        "passages": passages,
        "annotations": [],
        "relations": [{"id": f"R{number}"} | relation for number, relation in enumerate(relations)],
    }


def _infons(annotation: Entity | Relation) -> dict[str, str]:
    confidence = {} if annotation.confidence is None else {"confidence": f"{annotation.confidence:.9f}"}
    return {**(annotation.attributes or {}), "type": annotation.type, **confidence}


def _xml(document: Document, versions: Sequence[Version], export: Export) -> bytes:
    node = _document(document, versions)
    lines = [f"<document><id>{_escaped(node['id'])}</id>{_xml_infons(node['infons'])}"]
    for passage in node["passages"]:
        lines.append(
            f"<passage>{_xml_infons(passage['infons'])}<offset>{passage['offset']}</offset><text>{_escaped(passage['text'])}</text>"
        )
        for each in passage["annotations"]:
            places = "".join(
                f'<location offset="{place["offset"]}" length="{place["length"]}"/>' for place in each["locations"]
            )
            lines.append(
                f'<annotation id="{each["id"]}">{_xml_infons(each["infons"])}{places}'
                f"<text>{_escaped(each['text'])}</text></annotation>"
            )
        lines.append("</passage>")
    for each in node["relations"]:
        ends = "".join(f'<node refid="{end["refid"]}" role="{end["role"]}"/>' for end in each["nodes"])
        lines.append(f'<relation id="{each["id"]}">{_xml_infons(each["infons"])}{ends}</relation>')
    content, replaced = _NOT_IN_XML.subn(" ", "\n".join([*lines, "</document>\n"]))
    export.count("Control characters, which XML forbids, written as spaces", replaced)
    return content.encode()


def _xml_infons(infons: Mapping[str, Any]) -> str:
    return "".join([f'<infon key="{_escaped(key)}">{_escaped(str(value))}</infon>' for key, value in infons.items()])


def _escaped(text: str) -> str:
    return escape(text, _REFERENCES) if _SPECIAL.search(text) else text


_HOLDS = frozenset(
    {
        "id",
        "split",
        "meta",
        "role",
        "relations",
        "symmetric",
        "concept_relations",
        "fragments",
        "concepts",
        "attributes",
        "confidence",
    }
)
XML_WRITER = Writer(
    ".xml",
    _HOLDS,
    _xml,
    opening=b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    b"<collection><source>annocomb</source><date/><key/>\n",
    closing=b"</collection>\n",
)
JSON_WRITER = Writer(
    ".json",
    _HOLDS,
    lambda document, versions, _: orjson.dumps(_document(document, versions)),
    opening=b'{"source": "annocomb", "date": "", "key": "", "infons": {}, "documents": [\n',
    separator=b",\n",
    closing=b"\n]}\n",
)
