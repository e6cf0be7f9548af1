"""TEI P5, with each name marked where it stands. A repaired name holds both spellings."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape, quoteattr

from gritner.document import Document, Entity
from gritner.formats.base import Format, Notes
from gritner.formats.spans import outermost
from gritner.formats.xml import legal

_ELEMENTS = {"PER": "persName", "LOC": "placeName", "ORG": "orgName"}
_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>Named entities</title></titleStmt>
<publicationStmt><p>Written by gritner.</p></publicationStmt>
<sourceDesc><p>Each div names its source.</p></sourceDesc>
</fileDesc></teiHeader>
<text><body>
"""


def _name(entity: Entity) -> str:
    content = escape(legal(entity.text))
    if entity.correction:
        content = f"<choice><sic>{content}</sic><corr>{escape(legal(entity.correction))}</corr></choice>"
    element = _ELEMENTS.get(entity.label, "name")
    kind = f" type={quoteattr('_'.join(legal(entity.label).split()))}" if element == "name" else ""
    certainty = "" if entity.confidence is None else f' cert="{entity.confidence}"'
    return f"<{element}{kind}{certainty}>{content}</{element}>"


def _division(document: Document, notes: Notes) -> str:
    marks = [(one.start, one.end, _name(one)) for one in outermost(document.entities, notes)]
    marks += [(page.start, page.start, f'<pb n="{page.number}"/>') for page in document.pages]
    pieces, position = [], 0
    for start, end, markup in [*sorted(marks, key=lambda mark: mark[:2]), (len(document.text), 0, "")]:
        between = escape(legal(document.text[position:start]))
        pieces += [re.sub(r"\r?\n[ \t]*\r?\n\s*", "</p>\n<p>", between), markup]
        position = max(position, end)
    return f"<div n={quoteattr(legal(str(document.id)))}>\n<p>{''.join(pieces)}</p>\n</div>\n"


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield _OPENING
    yield from (_division(document, notes) for document in documents)
    yield "</body></text>\n</TEI>\n"


FORMAT = Format("tei", (".xml", ".tei"), write=write)
