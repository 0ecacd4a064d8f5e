"""The list of formats that can be written."""

from annocomb.formats import doccano, jsonl, label_studio, prodigy, pubtator, span_table
from annocomb.formats.bioc import writer as bioc
from annocomb.formats.brat import writer as brat
from annocomb.formats.conll import writer as conll

WRITERS = {
    "bioc": bioc.XML_WRITER,
    "bioc-json": bioc.JSON_WRITER,
    "brat": brat.WRITER,
    "conll": conll.WRITER,
    "csv": span_table.WRITER,
    "doccano": doccano.WRITER,
    "jsonl": jsonl.WRITER,
    "label-studio": label_studio.WRITER,
    "prodigy": prodigy.WRITER,
    "pubtator": pubtator.WRITER,
}
