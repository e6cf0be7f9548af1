"""Reading XML safely, and writing it."""

import re
from typing import Any

from lxml import etree

from gritner.document import Document, Entity
from gritner.errors import GritnerError
from gritner.formats.source import ReadOptions, Source

Element = Any  # lxml's stubs leave most attributes as unions that are no help.

_ROOT = re.compile(
    rb"(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>|\s)*+<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL
)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def root_name(source: Source) -> str | None:
    match = _ROOT.match(source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))  # UTF-16 too.
    return match[1].decode() if match else None


def parse(source: Source, root: str) -> Element:
    """Nothing outside the file is loaded. libxml2 itself limits nesting to 256 levels, and entity growth."""
    parser = etree.XMLParser(resolve_entities="internal", load_dtd=False, no_network=True)  # type: ignore[arg-type]
    try:
        tree = etree.fromstring(source.read_bytes().lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise source.error(
            f"this XML is damaged or unsafe ({error.msg}); export it again", error.lineno
        ) from error
    if name_of(tree) != root:
        raise source.unread(f"this XML begins with <{name_of(tree)}>, so it is not ALTO, PAGE, METS or TEI")
    return tree


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def child(parent: Element, name: str, **attributes: str) -> Element:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(
        parent,
        etree.QName(etree.QName(parent).namespace, name),
        {key: legal(value) for key, value in attributes.items()},
    )


def legal(text: str) -> str:
    """The text, with a space for each character that XML cannot hold."""
    return _FORBIDDEN.sub(" ", text)


def serialised(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def original_of(document: Document, format: str) -> Source:
    if not (document.source and document.pages):
        raise GritnerError(
            f"Entities are written as {format} into a copy of a file, and {document.id} is not one."
        )
    return Source(document.source, ReadOptions())


def entities_to_add(document: Document, reread: Document) -> list[Entity]:
    """Those that the file, as it reads now, does not have yet."""
    if document.text != reread.text:
        raise GritnerError(
            f"The text differs from that of {document.source}, so entities cannot be written into it."
        )
    present = {(one.start, one.end, one.label) for one in reread.entities}
    return [one for one in document.entities if (one.start, one.end, one.label) not in present]
