"""Generated documents in the formats that annocomb reads but does not write."""

import re
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


def _entities(document):
    return sorted(document.versions[0].entities, key=lambda entity: entity.start)


def _tagged(document):
    """Each word's match, and the number and the entity that cover it, if any does."""
    covering = {at: pair for pair in enumerate(_entities(document), 1) for at in range(*pair[1][:2])}
    return [(word, covering.get(word.start())) for word in re.finditer(r"\w+|\S", document.text)]


def biocreative(documents, folder):
    (folder / "all.in").write_text("".join(f"{each.doc_id} {each.text}\n" for each in documents))
    with (folder / "GENE.eval").open("w") as file:
        for each in documents:
            for start, end, *_ in _entities(each):
                first, last = (edge - each.text.count(" ", 0, edge) for edge in (start, end - 1))
                file.write(f"{each.doc_id}|{first} {last}|{each.text[start:end]}\n")


def iexml(documents, folder):
    with (folder / "all.xml").open("w") as file:
        for each in documents:
            pieces, position = [], 0
            for start, end, type, *_ in _entities(each):
                if start >= position:
                    pieces += [
                        escape(each.text[position:start]),
                        f'<e id=":::{type}">{escape(each.text[start:end])}</e>',
                    ]
                    position = end
            file.write(f'<s id="{each.doc_id}">{"".join(pieces)}{escape(each.text[position:])}</s>\n')


def webanno(documents, folder):
    for each in documents:
        rows = [
            f"1-{number}\t{word.start()}-{word.end()}\t{word[0]}\t{f'{found[1].type}[{found[0]}]' if found else '_'}\n"
            for number, (word, found) in enumerate(_tagged(each), 1)
        ]
        header = f"#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Span|label\n\n\n#Text={each.text}\n"
        (folder / f"{each.doc_id}.tsv").write_text(header + "".join(rows))


def uima(documents, folder):
    dkpro = "http:///de/tudarmstadt/ukp/dkpro/core/api"
    opening = (
        '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmi:version="2.0" '
        f'xmlns:s="{dkpro}/segmentation/type.ecore" xmlns:n="{dkpro}/ner/type.ecore"><cas:NULL xmi:id="0"/>'
    )
    for each in documents:
        found = [("s:Token", *word.span(), "") for word, _ in _tagged(each)]
        found += [("n:NamedEntity", *entity[:2], f'value="{entity.type}"') for entity in _entities(each)]
        body = "\n".join(
            f'<{tag} xmi:id="{number}" sofa="1" begin="{start}" end="{end}" {rest}/>'
            for number, (tag, start, end, rest) in enumerate(found, 2)
        )
        sofa = f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString={quoteattr(each.text)}/>'
        view = f'<cas:View sofa="1" members="{" ".join(map(str, range(2, len(found) + 2)))}"/>'
        (folder / f"{each.doc_id}.xmi").write_text(f"{opening}{body}{sofa}{view}</xmi:XMI>")


def tokens(documents, folder):
    def tag(word, found):
        return f"{'B' if word.start() == found[1].start else 'I'}-{found[1].type}" if found else "O"

    rows = [
        {"tokens": [word[0] for word, _ in tagged], "ner_tags": [tag(*pair) for pair in tagged]}
        for tagged in map(_tagged, documents)
    ]
    pq.write_table(pa.Table.from_pylist(rows), folder / "all.parquet")


def xlsx(documents, folder):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["doc_id", "text", "start", "end", "type"])
    for each in documents:
        sheet.append([each.doc_id, each.text])
        for entity in _entities(each):
            sheet.append([each.doc_id, None, *entity[:3]])
    book.save(folder / "all.xlsx")


def text(documents, folder):
    for each in documents:
        (folder / f"{each.doc_id}.txt").write_text(each.text)


SAMPLES = {write.__name__: write for write in (biocreative, iexml, webanno, uima, tokens, xlsx, text)}
