"""TEI: the text as its source has it, with the names that are marked in it."""

import re
from collections.abc import Iterator
from typing import Any

from gritner.document import DATE, Document
from gritner.formats import xml
from gritner.formats.base import Format
from gritner.formats.documents.builder import LANGUAGE, PARAGRAPH, ROW, SPACE, TextBuilder, given, tags
from gritner.formats.source import Source
from gritner.formats.spans import in_order
from gritner.formats.xml import Element, name_of

_ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

_PLACES = ("placeName", "geogName", "settlement", "district", "region", "country", "bloc")
_LABELS = {"persName": "PER", "orgName": "ORG", **dict.fromkeys(_PLACES, "LOC")}
_TYPES = {
    **dict.fromkeys(("per", "pers", "person"), "PER"),
    **dict.fromkeys(("loc", "location", "place"), "LOC"),
    **dict.fromkeys(("org", "organisation", "organization"), "ORG"),
}
_BLOCKS = tags(
    "div div1 div2 div3 div4 div5 div6 div7 p ab head lg sp list table opener closer postscript epigraph "
    "argument trailer titlePage castList listBibl person place org event u surface zone"
)
_ROWS = tags(
    "item label row speaker stage dateline salute signed byline addrLine castItem titlePart docAuthor "
    "docImprint docEdition"
)
_GAPS = (
    dict.fromkeys(_BLOCKS, PARAGRAPH)
    | dict.fromkeys(_ROWS, ROW)
    | dict.fromkeys(("space", "gap", "s"), SPACE)
)
_RECORDS = tags("person place org event address listBibl")  # Each of their children stands alone.
_SKIPPED = tags("del fw figDesc idno geo index interp interpGrp fs metamark teiHeader binaryObject")
_REGISTERS = frozenset({"listPerson", "listPlace", "listOrg"})
_ASIDES = frozenset({"note", "figure"})  # They interrupt a sentence, so they go after the text.
_MILESTONES = frozenset({"lb", "pb", "cb"})
_AS_WRITTEN = ("sic", "orig", "abbr", "am", "lem")
_AS_EDITED = ("corr", "reg", "expan", "ex", "lem")


def _alternative(element: Element, preferred: tuple[str, ...]) -> Element | None:
    options = [one for one in element.iterchildren("{*}*") if name_of(one) not in ("note", "wit")]
    return next((one for one in options if name_of(one) in preferred), options[0] if options else None)


class _Reader:
    def __init__(self, is_ours: bool, preferred: tuple[str, ...] = _AS_WRITTEN) -> None:
        self.text = TextBuilder()
        self._is_ours, self._preferred = is_ours, preferred
        self._names: list[tuple[int, int, str, Element]] = []
        self._asides: list[Element] = []
        self._open_labels: list[str | None] = []
        self._is_joining = False  # The next text goes on with the last word.

    def _add(self, text: str | None) -> None:
        if self._is_joining:
            if not (text := text and text.lstrip()):
                return
            self.text.join()
            self._is_joining = False
        (self.text.add_verbatim if self._is_ours else self.text.add)(text)

    def _label(self, element: Element, name: str) -> str | None:
        kind = element.get("type", "")
        if name == "name":
            return (kind or None) if self._is_ours else _TYPES.get(kind.lower(), kind or None)
        if name == "rs":
            return _TYPES.get(kind.lower())
        return DATE if name == "date" and self._is_ours else _LABELS.get(name)

    def _children(self, element: Element, gap: int = 0) -> None:
        self._add(element.text)
        for child in element:
            self.text.gap(gap)
            if isinstance(child.tag, str):
                self.walk(child)
            self._add(child.tail)

    def walk(self, element: Element) -> None:
        name = name_of(element)
        if name in _SKIPPED or (
            name in _REGISTERS and next(element.iterancestors("{*}back"), None) is not None
        ):
            return
        if name in _ASIDES:
            self._asides.append(element)
        elif name in _MILESTONES:
            self._is_joining |= element.get("break") == "no"
            if not self._is_ours:
                self.text.new_line()
        elif name in ("choice", "app"):
            if (chosen := _alternative(element, self._preferred)) is not None:
                self.walk(chosen)
        elif name == "subst":  # The white space between its children is not text.
            for child in element.iterchildren("{*}*"):
                self.walk(child)
        elif name == "cell":
            self.text.cell(True)
            self._children(element)
            self.text.cell(False)
        else:
            self._marked(element, name)

    def _marked(self, element: Element, name: str) -> None:
        gap, joins = _GAPS.get(name, 0), element.get("join")
        label = self._label(element, name)
        self._is_joining |= joins in ("left", "both")
        if name in ("l", "line"):
            self.text.new_line()
        self.text.gap(gap)
        start, is_part = self.text.length, label in self._open_labels  # As a settlement is of a placeName.
        self._open_labels.append(label)
        self._children(element, ROW if name in _RECORDS else 0)
        self._open_labels.pop()
        if label and not is_part:
            self._names.append((start, self.text.length, label, element))
        self.text.gap(gap)
        self._is_joining |= joins in ("right", "both")

    def _fields(self, element: Element, label: str) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if re.fullmatch(r"0(?:\.\d+)?|1(?:\.0+)?", element.get("cert", "")):
            fields["confidence"] = float(element.get("cert"))
        if label == DATE:
            fields["normalized"] = "/".join(filter(None, map(element.get, ("when", "from", "to")))) or None
        elif element.find(".//{*}choice") is not None:
            edited = _Reader(self._is_ours, _AS_EDITED)
            edited._children(element)
            fields["normalized"] = " ".join(str(edited.text).split()) or None
        pointers = element.get("ref", "").split()
        fields["ref"] = next((one for one in pointers if "://" in one), element.get("key"))
        if pointers and self._is_ours:
            fields["group"] = pointers[0].lstrip("#")
        elif pointers and pointers != [fields["ref"]]:  # In another file, #p1 may be someone else.
            fields["meta"] = {"tei_ref": " ".join(pointers)}
        return fields

    def document(self, source: Source, meta: dict[str, str], part: int | None) -> Document:
        for aside in self._asides:  # Notes on notes join the list meanwhile.
            self.text.gap(PARAGRAPH)
            self._children(aside)
        document = self.text.document(source, meta, part)
        for start, end, label, element in self._names:
            name = document.text[start:end]
            if name.strip() and not (name_of(element) == "rs" and name.islower()):  # As "my brother" is.
                start, end = end - len(name.lstrip()), start + len(name.rstrip())
                document.entities.append(document.entity(start, end, label, **self._fields(element, label)))
        document.entities = in_order(document.entities)
        return document


def _words(element: Element | None) -> str | None:
    if element is None:
        return None
    reader = _Reader(False)
    reader.walk(element)
    return str(reader.text)


def _header_fields(tei: Element) -> dict[str, str]:
    def first(*paths: str) -> Element | None:
        found = (
            tei.find("/".join(f"{{*}}{step}" if step else "" for step in path.split("/"))) for path in paths
        )
        return next((one for one in found if one is not None), None)

    titles = "teiHeader/fileDesc/titleStmt"
    sent, received = (f"teiHeader//correspAction[@type='{kind}']" for kind in ("sent", "received"))
    date = first(f"{sent}/date", "teiHeader//creation/date", "teiHeader//origDate")
    printed = tei.findall("{*}teiHeader/{*}fileDesc/{*}sourceDesc//{*}date")
    if date is None and len(printed) == 1:  # Of several editions, any may be the first.
        date = printed[0]
    body, language = first("text"), first("teiHeader//langUsage/language")
    return given(
        {
            "title": _words(first(f"{titles}/title[@level='a']", f"{titles}/title")),
            "author": _words(first(f"{titles}/author/persName", f"{titles}/author")),
            "from": _words(first(f"{sent}/persName", f"{sent}/orgName")),
            "to": _words(first(f"{received}/persName", f"{received}/orgName")),
            "date": None if date is None else date.get("when") or _words(date),
            LANGUAGE: (None if body is None else body.get(_LANG))
            or (None if language is None else language.get("ident"))
            or tei.get(_LANG),
        }
    )


def _our_documents(root: Element, source: Source) -> Iterator[Document]:
    for number, division in enumerate(root.iterfind("{*}text/{*}body/{*}div"), 1):
        reader = _Reader(is_ours=True)
        for paragraph in division.iterchildren("{*}*"):
            reader.walk(paragraph)
        document = reader.document(source, {}, number)
        document.id = division.get("n", document.id)
        yield document


def read(source: Source) -> Iterator[Document]:
    name = xml.root_name(source)
    if name is None or name not in _ROOTS:
        raise source.unread("this is not TEI, which begins with <TEI> or <teiCorpus>")
    root = xml.parse(source, name)
    if root.findtext("{*}teiHeader/{*}fileDesc/{*}publicationStmt/{*}p") == "Written by gritner.":
        yield from _our_documents(root, source)
        return
    has_text = False
    for number, tei in enumerate(root.iter("{*}TEI", "{*}TEI.2"), 1):
        reader = _Reader(is_ours=False)
        for text in tei.findall("{*}text") or tei.findall("{*}sourceDoc"):
            reader.walk(text)
        document = reader.document(source, _header_fields(tei), None if tei is root else number)
        if document.text:
            has_text = True
            yield document
    if not has_text:
        raise source.unread("this TEI has a header or lists, but no text")


FORMAT = Format("tei", (".xml", ".tei"), lambda source: xml.root_name(source) in _ROOTS, read)
