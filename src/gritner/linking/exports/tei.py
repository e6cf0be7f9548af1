"""TEI P5. A name is marked where it stands, and points to its entry in a list and its zones on the scan."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from gritner.document import Document, Entity
from gritner.formats.notes import Notes
from gritner.formats.spans import outermost
from gritner.formats.spreadsheet import boxes_by_line
from gritner.formats.xml import legal
from gritner.linking.names import DATE, ORGANISATION, PERSON, PLACE, kind_of
from gritner.linking.register import Entry, Register, grouped, is_address, ref_of

# For each kind, the elements of a mention, of an entry and of their list.
_ELEMENTS = {
    PERSON: ("persName", "person", "listPerson"),
    PLACE: ("placeName", "place", "listPlace"),
    ORGANISATION: ("orgName", "org", "listOrg"),
}
_OTHER = ("name", "item", "list")
_ISO = r"(?!0000)\d{4}(?:-\d\d){0,2}|--\d\d-\d\d"
_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>Named entities</title></titleStmt>
<publicationStmt><p>Written by gritner.</p></publicationStmt>
<sourceDesc><p>Each div names its source.</p></sourceDesc>
</fileDesc></teiHeader>
<text><body>
"""


def _text(text: str) -> str:
    return escape(legal(text))


def _element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`content` is markup. Attributes without a value are left out."""
    names = {"id": "xml:id", "from_": "from"}
    given = ((names.get(key, key), value) for key, value in attributes.items() if value not in (None, ""))
    opening = tag + "".join(f" {key}={quoteattr(legal(str(value)))}" for key, value in given)
    return f"<{opening}>{content}</{tag}>" if content else f"<{opening}/>"


def _id_of(group: str) -> str:
    """A group may be any text. Capitals are coded too, which leaves them free for surfaces and zones."""
    coded = re.sub(r"[^a-z0-9.-]", lambda found: f"_{ord(found[0]):x}_", group)
    return coded if coded[:1].isalpha() else f"_{coded}"


def _word(label: str) -> str:
    return "_".join("".join(filter(str.isprintable, part)) for part in label.split())


def _when(entity: Entity) -> dict[str, str]:
    if found := re.fullmatch(f"({_ISO})(?:/({_ISO}))?", entity.normalized or ""):
        return {"from_": found[1], "to": found[2]} if found[2] else {"when": found[1]}
    return {}


def _mention(entity: Entity, zones: list[str]) -> str:
    content, kind = _text(entity.text), kind_of(entity.label)
    common = {"cert": entity.confidence, "facs": " ".join(f"#{zone}" for zone in zones)}
    if kind == DATE:
        return _element("date", content, **_when(entity), **common)
    if entity.correction:
        content = f"<choice><sic>{content}</sic><corr>{_text(entity.correction)}</corr></choice>"
    label = None if kind in _ELEMENTS else _word(entity.label)
    pointer = f"#{_id_of(entity.group or '')}"
    return _element(
        _ELEMENTS.get(kind, _OTHER)[0], content, type=label, ref=pointer, key=ref_of(entity), **common
    )


def _division(number: int, document: Document, surfaces: list[str], notes: Notes) -> str:
    zones: dict[int, list[str]] = {page.number: [] for page in document.pages}
    marks = []
    for entity in outermost(document.entities, notes):
        names = []
        for at, *edges in (box for box in boxes_by_line(entity.boxes) if box.page in zones):
            names.append(f"D{number}P{at}Z{len(zones[at]) + 1}")
            corners = dict(zip(("ulx", "uly", "lrx", "lry"), (f"{edge:g}" for edge in edges), strict=True))
            zones[at].append(_element("zone", id=names[-1], **corners))
        marks.append((entity.start, entity.end, _mention(entity, names)))
    for page in document.pages:
        name = f"D{number}P{page.number}"
        marks.append((page.start, page.start, _element("pb", n=page.number, facs=f"#{name}")))
        size = (
            {"ulx": 0, "uly": 0, "lrx": f"{page.width:g}", "lry": f"{page.height:g}"}
            if page.width and page.height
            else {}
        )
        graphic = [_element("graphic", url=quote(page.image, errors="replace"))] if page.image else []
        surfaces.append(
            _element("surface", "\n".join(["", *graphic, *zones[page.number], ""]), id=name, **size)
        )
    pieces, position = [], 0
    for start, end, markup in [*sorted(marks, key=lambda mark: mark[:2]), (len(document.text), 0, "")]:
        pieces += [re.sub(r"\r?\n[ \t]*\r?\n\s*", "</p>\n<p>", _text(document.text[position:start])), markup]
        position = max(position, end)
    return f"<div n={quoteattr(legal(str(document.id)))}>\n<p>{''.join(pieces)}</p>\n</div>\n"


def _entry(entry: Entry) -> str:
    name_tag, tag, _ = _ELEMENTS.get(kind_of(entry.label), _OTHER)
    if person := entry.person():
        parts = zip(
            ("roleName", "forename", "surname", "genName"), (*person[:3], [person.number]), strict=True
        )
        name = " ".join(_element(part, _text(" ".join(words))) for part, words in parts if any(words))
    else:
        name = _text(entry.name)
    content = _element(name_tag, name, type=_word(entry.label) if name_tag == "name" else None)
    if tag == "place" and (record := entry.record) and record.latitude is not None:
        content += f"<location><geo>{record.latitude} {record.longitude}</geo></location>"
    if entry.ref:
        content += _element("idno", _text(entry.ref), type="URI" if is_address(entry.ref) else None)
    return _element(tag, content, id=_id_of(entry.group))


def _lists(entries: list[Entry]) -> Iterator[str]:
    for elements in (*_ELEMENTS.values(), _OTHER):
        if listed := [one for one in entries if _ELEMENTS.get(kind_of(one.label), _OTHER) == elements]:
            listed.sort(key=lambda entry: entry.sort_name.casefold())
            yield "\n".join([f"<{elements[2]}>", *map(_entry, listed), f"</{elements[2]}>\n"])


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    register, number = Register(), 0
    surfaces: list[str] = []
    yield _OPENING
    for number, document in enumerate(grouped(documents), 1):
        register.add(document)
        yield _division(number, document, surfaces, notes)
    yield ("" if number else "<p/>") + "</body></text>\n"
    if surfaces:
        yield from ("<facsimile>\n", *(f"{surface}\n" for surface in surfaces), "</facsimile>\n")
    if entries := register.entries():
        yield from ("<standOff>\n", *_lists(entries), "</standOff>\n")
    yield "</TEI>\n"
