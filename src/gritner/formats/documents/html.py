"""Web pages: the text that a reader sees, without what serves only to get around the site."""

import re
from collections.abc import Iterator

from lxml import etree

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.documents.builder import (
    CELL,
    LANGUAGE,
    LINE,
    PARAGRAPH,
    ROW,
    SPACE,
    TextBuilder,
    given,
    is_note_mark,
    tags,
)
from gritner.formats.documents.charsets import decoded
from gritner.formats.documents.navigation import navigation_in
from gritner.formats.source import Source
from gritner.formats.xml import Element

SUFFIXES = (".html", ".htm", ".xhtml")

_START = re.compile(r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!doctype\s+html|html)[\s>]", re.DOTALL | re.IGNORECASE)
_CHARSET = re.compile(rb"""<(?:meta|\?xml)\s[^<>]*?(?:charset|encoding)\s*=\s*["']?(?!utf)([\w-]+)""", re.I)
_OUR_REPORT = re.compile(
    rb'<meta name="generator" content="gritner">'
    rb"""|content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-"""
)
# libxml2 would take XHTML's <title/>, and <wbr>, as never closed, and drop what follows </html>.
_MISLEADING = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>|<(?:wbr|/body|/html)\s*>", re.I)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_UNSEEN = tags(
    "title script style template svg math iframe canvas audio video noframes noembed select datalist button "
    "noscript rt rp del xml"
)
_BLOCKS = tags(
    "p h1 h2 h3 h4 h5 h6 blockquote pre ul ol dl table hr section article main aside header footer nav "
    "figure form fieldset details address center"
)
_ROWS = tags("div li dt dd tr caption figcaption legend summary label textarea")
_GAPS = (
    dict.fromkeys(_BLOCKS, PARAGRAPH)
    | dict.fromkeys(_ROWS, ROW)
    | dict.fromkeys(("img", "input", "sup"), SPACE)
)
_FIELDS = {
    "author": "author",
    "dc.creator": "author",
    "date": "date",
    "dc.date": "date",
    "article:published_time": "date",
}


def parse(markup: str, source: Source) -> Element:
    """Nothing outside the text is loaded."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    root = etree.fromstring(_MISLEADING.sub("", markup).encode(errors="replace") or b" ", parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise source.error("its elements are nested more than 2,048 deep; save its text as plain text")
    return etree.Element("html") if root is None else root


def _is_unseen(element: Element) -> bool:
    if element.tag in ("html", "body"):  # A script shows these once the page has loaded.
        return False
    is_hidden = element.get("hidden") not in (None, "until-found") or _HIDDEN.search(element.get("style", ""))
    return element.tag in _UNSEEN or bool(is_hidden)


def without_unseen(root: Element) -> Element:
    _remove([element for element in root.iter() if _is_unseen(element)])
    return root


def _remove(elements: list[Element]) -> None:
    """Each stays as an empty element, so that it still parts the text around it."""
    for element in elements:
        element.clear(keep_tail=True)


def _touches_sibling(element: Element) -> bool:
    """A style sheet often parts <span>Photo</span><span>Ann Lee</span>, and only the capital shows it."""
    before = element.getprevious()
    return before is not None and not before.tail and (element.text or "")[:1].isupper()


def add_text(root: Element, text: TextBuilder) -> None:
    verbatim = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, opens = element.tag, event == "start"
        if tag in ("td", "th"):
            text.cell(opens)
        elif tag == "br" and opens:
            text.gap(LINE)
        elif tag in _GAPS and (tag != "sup" or is_note_mark(element.text or "")):
            text.gap(_GAPS[tag])
        elif opens and text.last_character.islower() and _touches_sibling(element):
            text.gap(CELL)
        if tag == "pre":
            verbatim += 1 if opens else -1
        (text.add_verbatim if verbatim else text.add)(element.text if opens else element.tail)


def _fields(root: Element) -> dict[str, str]:
    fields = {"title": root.xpath("string((//title[not(ancestor::svg)])[1])")}
    for meta in root.iter("meta"):
        if key := _FIELDS.get((meta.get("name") or meta.get("property") or "").lower()):
            fields.setdefault(key, meta.get("content"))
    return given(fields | {LANGUAGE: root.get("lang") or root.get("xml:lang")})


def read(source: Source) -> Iterator[Document]:
    if _OUR_REPORT.search(source.head[:1000]):
        raise source.unread("this is a report that gritner wrote; give the files that it was made from")
    if source.encoding is None:
        raise source.unread("this is binary data, not HTML")
    label = _CHARSET.search(source.head)
    root = parse(decoded(source.read_bytes(), label and label[1].decode()), source)
    fields, text = _fields(root), TextBuilder()
    _remove(navigation_in(without_unseen(root)))
    add_text(root, text)
    if not text.length:
        raise source.unread("this page has no text, or only what a script would fetch; print it to PDF")
    yield text.document(source, fields)


def _recognizes(source: Source) -> bool:
    return source.suffix in SUFFIXES or (source.suffix != ".hocr" and bool(_START.match(source.text_head)))


FORMAT = Format("html", SUFFIXES, _recognizes, read)
