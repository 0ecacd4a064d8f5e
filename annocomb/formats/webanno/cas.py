"""A UIMA CAS in XMI or JSON. It is read without its type system, which exports often come without."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from annocomb.formats.reading.offsets import Unit
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import optional_text
from annocomb.formats.reading.xml import elements, is_xml, local_name
from annocomb.formats.webanno.layers import Annotation, Link, fill, layer_name

_XMI_ID = "{http://www.omg.org/XMI}id"
_STRUCTURAL = {"begin", "end", "sofa", "Governor", "Dependent", "next", "referenceRelation"}


class _Structure(NamedTuple):
    type: str
    id: str
    features: dict[str, str]  # a reference is the target's id, and an array its ids with spaces between
    line: int


def recognises(source: Source) -> bool:
    return is_xml(source, r"<\w+:XMI\b")


def read(source: Source) -> Iterator[Record]:
    for root in elements(source, "XMI"):
        yield _record([_from_xml(element) for element in root if isinstance(element.tag, str)], source)


def _from_xml(element: Any) -> _Structure:
    features = dict(element.items())
    for child in element:
        features[local_name(child)] = ", ".join(filter(None, (features.get(local_name(child)), child.text)))
    return _Structure(_type_name(element.tag), features.pop(_XMI_ID, ""), features, element.sourceline)


@lru_cache(1024)
def _type_name(tag: str) -> str:
    return tag.removeprefix("{http:///").replace(".ecore}", ".").replace("/", ".")


def claims(row: Mapping[str, Any]) -> bool:
    return "%FEATURE_STRUCTURES" in row


def read_row(row: Mapping[str, Any], line: int, source: Source) -> Iterator[Record]:
    found = row["%FEATURE_STRUCTURES"]
    by_id = (
        {str(key): each for key, each in found.items()}
        if isinstance(found, dict)
        else {str(each["%ID"]): each for each in found}
    )

    def written(key: str, value: Any) -> str:
        array = by_id.get(str(value), {}).get("%ELEMENTS") if key.startswith("@") else None
        if isinstance(array, list):
            return " ".join(map(str, array))
        return str(value).lower() if isinstance(value, bool) else str(value)

    structures = [
        _Structure(
            each["%TYPE"],
            key,
            {
                name.lstrip("@#"): written(name, value)
                for name, value in each.items()
                if name[0] != "%" and value is not None
            },
            line,
        )
        for key, each in by_id.items()
    ]
    yield _record(structures, source)


def _record(structures: list[_Structure], source: Source) -> Record:
    sofas = [each for each in structures if each.type == "uima.cas.Sofa" and "sofaString" in each.features]
    if not sofas:
        raise ValueError("the CAS has no text")
    sofa = next((each for each in sofas if each.features.get("sofaID") == "_InitialView"), sofas[0])
    source.note("Further views of a CAS, which are not read", count=len(sofas) - 1)
    slots = {each.id: each.features for each in structures if "target" in each.features and "sofa" not in each.features}
    annotations, links = [], []
    for type, key, features, line in structures:
        if (
            features.get("sofa") != sofa.id
            or type == "uima.cas.View"
            or ("begin" not in features and "end" not in features)
        ):
            continue
        layer = layer_name(type)
        start, end = int(features.get("begin", 0)), int(features.get("end", 0))
        if layer in ("Token", "Sentence"):
            annotations.append(Annotation(layer, start, end, {}, key, line))
            continue
        own = {name: value for name, value in features.items() if name not in _STRUCTURAL and value}
        if "Governor" in features:
            links.append(Link(layer, features["Governor"], features.get("Dependent"), own, line))
            continue
        if "next" in features:
            links.append(
                Link(layer, key, features["next"], {"label": features.get("referenceRelation") or layer}, line)
            )
        for name in [name for name, value in own.items() if slots and _are_slots(value, slots)]:
            filled = [slots[slot] for slot in own.pop(name).split()]
            links += [Link(layer, key, slot["target"], {"label": slot.get("role") or name}, line) for slot in filled]
        annotations.append(Annotation(layer, start, end, own, key, line))
    return fill(
        source.whole_document(optional_text(sofa.features["sofaString"]), unit=Unit.UTF16), annotations, links, source
    )


def _are_slots(value: str, slots: Mapping[str, Any]) -> bool:
    return all(each in slots for each in value.split()) and not value.isspace()
