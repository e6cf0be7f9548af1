"""The words of a PDF page's text layer and form fields. For speed, PDFium is called directly."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from gritner.formats.pages.cells import Cell, Word
from gritner.formats.pages.geometry import Edges, Size, turned, turned_size
from gritner.formats.pages.reading_order import Paragraph, paragraphs_of

_LINE_END_HYPHEN, _GONE = "\ufffe", "\uffff"
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1b\ue000-\uf8ff\ufffd]")
_ACCENTS = {
    accent: chr(0x300 + place)
    for place, accents in (
        *enumerate(["`ˋ", "´ˊ", "^ˆ", "~˜", "¯ˉ", "", "˘", "˙", "¨", "", "˚°", "˝", "ˇ"]),
        (0x27, "¸"),
        (0x28, "˛"),
    )
    for accent in accents
}
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_ASLANT = 0.28  # Of a quarter turn. Italics that are made by shearing lean less.
_TYPED_FIELDS = raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


class Passage(NamedTuple):
    """Text that runs one way. Its boxes lie on the page as it would be turned to read them."""

    paragraphs: list[Paragraph]
    size: Size  # Of the page so turned.
    quarters: int  # The clockwise turns from there to the page as it is displayed.

    def displayed(self, edges: Edges) -> Edges:
        if not self.quarters:
            return edges
        left, top, right, bottom = turned(edges, self.size, self.quarters)
        return round(left, 2), round(top, 2), round(right, 2), round(bottom, 2)

    def words(self) -> Iterator[Word]:
        return (word for lines in self.paragraphs for line in lines for cell in line for word in cell.words)


def _characters(layer: Any) -> str:
    """One for each that PDFium counts, so that offsets are its indices."""
    count = layer.count_chars()
    if len(text := layer.get_text_range()) == count and max(text, default="") <= "\uffff":
        return str(text)
    codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count))
    text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
    return str(text).replace("\x02", _LINE_END_HYPHEN)


def _with_accents_joined(text: str, layer: Any) -> str:
    """TeX draws an accent apart from its letter. The text keeps its length."""
    characters = list(text) if _ACCENT.search(text) else []
    for match in _ACCENT.finditer(text):
        at = match.start()
        left, bottom, right, top = layer.get_charbox(at)
        for step in (1, -1):
            near = (one for one in range(at + step, at + 4 * step, step) if 0 <= one < len(text))
            letter = next((one for one in near if not text[one].isspace()), at)
            if letter == at or not characters[letter].isalpha() or characters[letter] in _ACCENTS:
                continue
            box = layer.get_charbox(letter)
            slack = (box[3] - box[1]) / 10, box[3] - box[1]
            if box[0] - slack[0] < (left + right) / 2 < box[2] + slack[0] and (
                box[1] - slack[1] < (bottom + top) / 2 < box[3] + slack[1]
            ):
                first, last = sorted((at, letter))
                base = _DOTTED.get(text[letter], text[letter])
                characters[first : last + 1] = base, *_GONE * (last - first - 1), _ACCENTS[match[0]]
                break
    return "".join(characters) or text


def _quarters(layer: Any, index: int) -> float:
    """The clockwise turns that bring a character upright."""
    return float(-raw.FPDFText_GetCharAngle(layer, index) / (math.pi / 2) % 4)


def _upright_layer(page: Any) -> Any:
    """PDFium finds words and lines only in text that is upright on the page as it is displayed."""
    layer, displayed = page.get_textpage(), page.get_rotation()
    count = layer.count_chars()
    turns = [round(_quarters(layer.raw, index)) % 4 for index in range(0, count, count // 25 + 1)]
    if turns and (upright := 90 * max(turns, key=turns.count)) != displayed:
        layer.close()
        page.set_rotation(upright)
        layer = page.get_textpage()
        page.set_rotation(displayed)
    return layer


def _from_top_left(rectangles: Any, page: Any) -> np.ndarray:
    """PDF measures from the bottom, and from a corner that may lie outside the crop box."""
    left, _, _, top = page.get_bbox()
    corners = np.frombuffer(rectangles, np.float32).reshape(-1, 2).astype(float)
    return np.nan_to_num((corners - (left, top)) * (1, -1), posinf=0, neginf=0).round(2)


def _spelling(word: str) -> str:
    word = word.replace(_LINE_END_HYPHEN, "-").replace(_GONE, "")
    return unicodedata.normalize("NFC", word.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _words(page: Any) -> Iterator[tuple[str, Edges, float]]:
    """Each word, its box before the page is turned, and the turns that bring it upright."""
    with closing(_upright_layer(page)) as layer:
        text = _characters(layer)
        if (
            len(_UNMAPPED.findall(text)) > len("".join(text.split())) / 3
        ):  # Its fonts do not say what they draw.
            return
        matches, handle = list(_WORD.finditer(_with_accents_joined(text, layer))), layer.raw
        ends = [index for match in matches for index in (match.start(), match.end() - 1)]
        rectangles = (raw.FS_RECTF * len(ends))()
        for index, rectangle in zip(ends, rectangles, strict=True):
            raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
        turns = [_quarters(handle, index) for index in ends[::2]]
    corners = _from_top_left(rectangles, page).reshape(-1, 4, 2)
    boxes = np.hstack([corners.min(1), corners.max(1)]).tolist()
    for match, box, quarters in zip(matches, boxes, turns, strict=True):
        yield match[0] if match[0].isascii() else _spelling(match[0]), tuple(box), quarters


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    content = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(content, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return content.raw[:-2].decode("utf-16-le", "replace")


def _typed(annotation: Any, form: Any) -> str:
    """What was typed into a field, or straight onto the page."""
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT or (kind == raw.FPDF_ANNOT_WIDGET and not form):
        is_text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"FT") != "Btn"
        key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"
        return _string(raw.FPDFAnnot_GetStringValue, annotation, key) if is_text else ""
    if kind != raw.FPDF_ANNOT_WIDGET or raw.FPDFAnnot_GetFormFieldType(form, annotation) not in _TYPED_FIELDS:
        return ""
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD
    return "" if is_secret else _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _fields(page: Any) -> Iterator[tuple[str, Edges]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, rectangle = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rectangle)
        value = _typed(annotation, page.pdf.formenv)
        raw.FPDFPage_CloseAnnot(annotation)
        if value.strip():
            corners = _from_top_left(rectangle, page)
            yield value, (*corners.min(0).tolist(), *corners.max(0).tolist())


def _lines_of(value: str, edges: Edges) -> list[Cell]:
    lines = (line.split() for line in value.splitlines())
    return [Cell([Word(word, edges) for word in line], edges) for line in lines if line]


def passages_of(page: Any) -> list[Passage]:
    """The text inside the crop box, with the most common direction first."""
    displayed = page.get_rotation() // 90
    width, height = size = turned_size(page.get_size(), displayed)

    def is_shown(edges: Edges) -> bool:
        return 0 <= edges[0] + edges[2] <= 2 * width and 0 <= edges[1] + edges[3] <= 2 * height

    by_direction: dict[tuple[int, bool], list[Word]] = defaultdict(list)
    for text, edges, exact in _words(page):
        if is_shown(edges):
            quarters = round(exact)
            word = Word(text, turned(edges, size, quarters) if quarters else edges)
            by_direction[quarters % 4, abs(exact - quarters) > _ASLANT].append(word)
    fields = [(value, edges) for value, edges in _fields(page) if is_shown(edges)]
    directions = sorted(by_direction, key=lambda one: -len(by_direction[one])) or [(displayed, False)]
    passages = []
    for quarters, is_aslant in directions:
        values = [_lines_of(value, turned(edges, size, quarters)) for value, edges in fields]
        if paragraphs := paragraphs_of(by_direction[quarters, is_aslant], values):
            passages.append(Passage(paragraphs, turned_size(size, quarters), (displayed - quarters) % 4))
        fields = []
    return passages
