"""hOCR. It is parsed as HTML, since engines write some that XML parsers reject."""

import re
from collections.abc import Iterator
from statistics import fmean

from lxml import etree

from gritner.document import Document
from gritner.errors import option
from gritner.formats.base import Format
from gritner.formats.pages.builder import PageBuilder, Piece, around, number, picture_beside, share
from gritner.formats.pages.geometry import Edges
from gritner.formats.source import Source
from gritner.formats.xml import Element

_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<.*?(?:class\s*=\s*['\"]?[\w ]{0,80}\bocrx?_|name\s*=\s*['\"]?ocr-system)",
    re.DOTALL | re.IGNORECASE,
)
_BBOX = re.compile(r"\bbbox" + r"\s+(-?[\d.]+)" * 4)
_CONFIDENCE = re.compile(r"\bx_(wconf|confs)((?:\s+[\d.]+)+)")
_IMAGE = re.compile(r"""\bimage\s+(?:"([^"]*)"|'([^']*)'|([^;,]+))""")
_WORDS = frozenset({"ocrx_word", "ocr_word"})
# Tesseract gives the lines of a caption, a heading or a pull-out these classes in place of ocr_line.
_LINES = frozenset({"ocr_line", "ocrx_line", "ocr_caption", "ocr_header", "ocr_footer", "ocr_textfloat"})
_CHARACTERS = frozenset({"ocrx_cinfo", "ocr_cinfo", "ocr_glyph", "ocr_glyphs", "ocr_dropcap"})


def _edges(element: Element) -> Edges | None:
    match = _BBOX.search(element.get("title", ""))
    return around([number(value) for value in match.groups()]) if match else None


def _word(element: Element) -> Piece:
    text = "".join(element.itertext())
    if any("cinfo" in inner.get("class", "") for inner in element):  # Each character has a line of the file.
        text = "".join(text.split())
    match = _CONFIDENCE.search(element.get("title", ""))
    values = [share(one, 100 if match[1] == "wconf" else 1) or 0 for one in match[2].split()] if match else []
    return Piece(text, _edges(element), fmean(values) if values else None)


class _Reader:
    def __init__(self, source: Source, page_count: int) -> None:
        self.builder, self._source, self._page_count = PageBuilder(source), source, page_count
        self._line: list[Piece] = []
        self._loose = ""  # Text that is in no word element.

    def walk(self, element: Element, edges: Edges | None) -> None:
        classes = {name for name in element.get("class", "").lower().split() if name.startswith("ocr")}
        if classes & _WORDS:
            self._place_loose(edges)
            self._line.append(_word(element))
            return
        divides = bool(classes - _CHARACTERS)
        if divides or element.tag == "br":
            self._end_line(edges, ends_paragraph=divides and not classes & _LINES)
        if divides:
            edges = _edges(element) or edges
        if "ocr_page" in classes:
            match = _IMAGE.search(element.get("title", ""))
            name = match and "".join(match.groups(""))
            image = picture_beside(self._source, name) if name or self._page_count == 1 else None
            self.builder.page(edges, image)
        self._loose += element.text or ""
        for inner in element:
            self.walk(inner, edges)
            self._loose += inner.tail or ""
        if divides or element.tag in ("p", "div", "body"):
            self._end_line(edges, ends_paragraph=not classes & _LINES)

    def _place_loose(self, edges: Edges | None) -> None:
        self._line += [Piece(word, edges) for word in self._loose.split()]
        self._loose = ""

    def _end_line(self, edges: Edges | None, ends_paragraph: bool) -> None:
        self._place_loose(edges)
        self.builder.line(self._line)
        self._line = []
        if ends_paragraph:
            self.builder.paragraph()


def read(source: Source) -> Iterator[Document]:
    text = source.read_text()
    # An XHTML head may hold <title/>, which HTML takes as never closed.
    body = re.search(r"<body\b", text, re.IGNORECASE)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root: Element = etree.fromstring(text[body.start() if body else 0 :].encode() or b" ", parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise source.error("this HTML is damaged or nested too deeply; export it again")
    if root is None or not root.xpath("//*[contains(translate(@class, 'OCR', 'ocr'), 'ocr')]"):
        raise source.error(f"this HTML is not hOCR; pass {option('from_', 'html')}")
    if body and not re.search(r"</(?:body|html)\s*>", text[-2000:], re.IGNORECASE):
        raise source.error("this hOCR is cut short; export it again")
    etree.strip_elements(
        root, "head", "script", "style", "del", with_tail=False
    )  # <del> is a rejected reading.
    reader = _Reader(source, len(root.xpath("//*[contains(@class, 'ocr_page')]")))
    reader.walk(root, None)
    yield reader.builder.document()


FORMAT = Format(
    "hocr", (".hocr", ".html", ".htm", ".xhtml"), lambda source: bool(_START.match(source.head)), read
)
