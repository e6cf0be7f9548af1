"""Word documents, as they read with every tracked change accepted.

python-docx opens the package. Its own `text` leaves out insertions, text boxes, content controls and notes,
so the text is gathered from its elements.
"""

import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree

from gritner.document import Document
from gritner.formats.archives import ZIP_START, check_zip
from gritner.formats.base import Format
from gritner.formats.documents.builder import (
    CELL,
    LANGUAGE,
    PARAGRAPH,
    ROW,
    SPACE,
    TextBuilder,
    given,
    is_note_mark,
)
from gritner.formats.limits import MAX_WHOLE_FILE_BYTES
from gritner.formats.source import Source
from gritner.formats.xml import Element, name_of

SUFFIXES = (".docx", ".docm", ".dotx")

_ROOTS = ("document", "footnotes", "endnotes", "comments", "hdr", "ftr")  # In the order of the text.
# Settings, what was deleted or moved away, a second copy for old programs, and a guide to pronunciation.
_SKIPPED = frozenset({"pPr", "rPr", "sdtPr", "del", "moveFrom", "Fallback", "rt", "oMath"})
_GAPS = {"tr": ROW, "br": ROW, "cr": ROW, "tbl": PARAGRAPH, "tab": CELL, "ptab": CELL, "sym": SPACE}
_FIELDS = {"title": "title", "creator": "author", "created": "date", "language": LANGUAGE}


def _attribute(element: Element, name: str) -> str | None:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), None)


def _is_unseen(element: Element, name: str) -> bool:
    """Hidden text, or the prompt in a control that nobody has filled in."""
    mark = {"r": "vanish", "sdt": "showingPlcHdr"}.get(name)
    if mark is None or not len(element) or not name_of(element[0]).endswith("Pr"):
        return False
    return any(_attribute(one, "val") not in ("0", "false", "off") for one in element[0].iter(f"{{*}}{mark}"))


def _is_raised(run: Element) -> bool:
    return any(_attribute(one, "val") == "superscript" for one in run.iter("{*}vertAlign"))


def _chosen(menu: Element) -> str | None:
    """The entry that a form's drop-down list shows."""
    entries = {str(at): _attribute(one, "val") for at, one in enumerate(menu.iter("{*}listEntry"))}
    return entries.get(next((_attribute(one, "val") for one in menu.iter("{*}result")), None) or "0")


def _add(element: Element, text: TextBuilder, boxes: list[Element]) -> None:
    name = name_of(element)
    if name == "t":
        is_apart = is_note_mark(element.text or "") and _is_raised(element.getparent())
        text.add(f" {element.text or ''} " if is_apart else element.text)
    elif name == "noBreakHyphen":
        text.add("-")
    elif name == "ddList":
        text.add(_chosen(element))
    elif name == "txbxContent":  # It is anchored anywhere in a paragraph, even inside a name.
        boxes.append(element)
    elif name == "p":
        own: list[Element] = []
        _add_children(element, text, own)
        text.gap(PARAGRAPH)
        for box in own:
            _add_children(box, text, boxes)
    elif name == "tc":
        text.cell(True)
        _add_children(element, text, boxes)
        text.cell(False)
    elif name not in _SKIPPED and not _is_unseen(element, name):
        _add_children(element, text, boxes)
        if name in _GAPS:
            text.gap(_GAPS[name])


def _add_children(element: Element, text: TextBuilder, boxes: list[Element]) -> None:
    for child in element:
        _add(child, text, boxes)


def _check_size(source: Source) -> None:
    sizes: Counter[bool] = Counter()

    def count(name: str, block: bytes) -> None:
        sizes[name.lower().endswith((".xml", ".rels"))] += len(block)
        if sizes[True] > MAX_WHOLE_FILE_BYTES:
            raise source.error(
                f"its XML is larger than the limit of {MAX_WHOLE_FILE_BYTES:,} bytes; divide it"
            )

    check_zip(source, count)


def _roots(source: Source) -> list[Element]:
    """Of the parts that hold text or the document's fields."""
    from docx.opc.package import OpcPackage
    from docx.oxml import parse_xml  # It resolves no entity.

    kinds = ("main", "footnotes", "endnotes", "comments", "header", "footer", "core-properties")
    try:
        parts: Any = OpcPackage.open(str(source.path())).iter_parts()
        return [
            part.element if hasattr(part, "element") else parse_xml(part.blob)
            for part in sorted(parts, key=lambda part: (len(part.partname), part.partname))
            if part.content_type.endswith(tuple(f"{kind}+xml" for kind in kinds))
            and "/glossary/" not in part.partname
        ]
    except (etree.XMLSyntaxError, KeyError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise source.error(f"this Word document is damaged ({error}); save it again") from error


def read(source: Source) -> Iterator[Document]:
    if not source.head.startswith(ZIP_START):
        raise source.error("this is not a .docx inside, or is locked with a password; save it again as .docx")
    _check_size(source)
    roots, text = _roots(source), TextBuilder()
    if not any(name_of(root) == "document" for root in roots):
        raise source.unread("this zip file holds no Word document")
    seen = set()
    for root in (root for name in _ROOTS for root in roots if name_of(root) == name):
        words = tuple(run.text for run in root.iter("{*}t"))
        if words not in seen:  # Each section repeats its header.
            seen.add(words)
            _add(root, text, [])
    if any(next(root.iter("{*}altChunk"), None) is not None for root in roots):
        source.skip("it holds another document that Word has yet to merge into it; open it and save it again")
    properties = [one for root in roots if name_of(root) == "coreProperties" for one in root]
    fields = given({_FIELDS[name_of(one)]: one.text for one in properties if name_of(one) in _FIELDS})
    if not text.length:
        raise source.unread("this Word document has no text; if it holds pictures of text, save it as PDF")
    yield text.document(source, fields)


def _recognizes(source: Source) -> bool:
    if source.suffix not in SUFFIXES and source.head.startswith(ZIP_START):
        with suppress(zipfile.BadZipFile, OSError, ValueError), zipfile.ZipFile(source.path()) as archive:
            return "word/document.xml" in archive.namelist()
    return source.suffix in SUFFIXES


FORMAT = Format("docx", SUFFIXES, _recognizes, read)
