"""XML, an element at a time. Entities are never expanded, and nothing is fetched."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from annocomb.formats.reading import limits
from annocomb.formats.reading.source import Source, Unreadable

_PROLOG = re.compile(rb"(?:<\?xml[^>]*\?>)?(?:\s|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[[^\]]*\]\s*)?>)*", re.S)
_CHUNK_BYTES = 2**16


def is_xml(source: Source, marker: str) -> bool:
    return source.head.lstrip().startswith("<") and re.search(marker, source.head) is not None


def elements(source: Source, *tags: str) -> Iterator[Any]:
    """Each element with one of these tags, freed once the next is asked for. The file may lack a single root."""
    from lxml import etree

    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False, huge_tree=True, remove_comments=True
    )
    with source.open() as stream:
        chunks = chain(
            [_without_document_type(stream.read(_CHUNK_BYTES), source)],
            iter(lambda: stream.read(_CHUNK_BYTES), b""),
            [b"</root>"],
        )
        waiting = 0
        try:
            for chunk in chunks:
                parser.feed(chunk)
                waiting += len(chunk)
                limits.require_within(waiting, limits.PIECE_BYTES, "bytes in one document's XML")
                for _, element in parser.read_events():
                    yield element
                    waiting = 0
                    element.clear()
                    for ancestor in (element, *element.iterancestors()):
                        while ancestor.getprevious() is not None and ancestor.getparent() is not None:
                            del ancestor.getparent()[0]
            parser.close()
        except etree.XMLSyntaxError as error:
            cause = "it ends too early" if chunk == b"</root>" else error.msg
            raise Unreadable(source.name, error.lineno, f"the file is not well-formed XML ({cause})") from None


def _without_document_type(start: bytes, source: Source) -> bytes:
    """Put a root of our own in place of the document type, so that the parser knows no entity at all."""
    content = start.removeprefix(codecs.BOM_UTF8).lstrip()
    prolog = _PROLOG.match(content)[0]  # type: ignore[index]
    if b"<!ENTITY" in prolog:
        line = start.count(b"\n", 0, start.index(b"<!ENTITY")) + 1
        raise Unreadable(
            source.name, line, "the file declares XML entities, which are never expanded. Write out their text"
        )
    declaration = prolog[: prolog.index(b"?>") + 2] if prolog.startswith(b"<?xml") else b""
    rest = content[len(prolog) :]
    return declaration + b"<root>" + b"\n" * (start.count(b"\n") - rest.count(b"\n") - declaration.count(b"\n")) + rest


def local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
