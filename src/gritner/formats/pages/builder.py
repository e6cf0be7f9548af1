"""From lines of placed words to a Document, with words that were hyphenated across lines made whole."""

import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from gritner.document import Box, Document, Page, PageWord
from gritner.formats.pages.geometry import Edges, cell_starts
from gritner.formats.source import Source
from gritner.formats.streams import plain_name
from gritner.layout import fresh_lines
from gritner.storage import StrPath

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".jp2", ".webp", ".bmp", ".gif", ".pnm")
SOFT_HYPHEN = "\u00ad"
_DIVIDING = f"{SOFT_HYPHEN}¬"  # These mark nothing but a divided word.
_HYPHENS = f"{_DIVIDING}-‐⸗"
_MARKS_AROUND = re.compile(r"^(\W*)(.*\w|)(\W*)$")


class Piece(NamedTuple):
    text: str
    edges: Edges | None = None
    confidence: float | None = None
    origin: Any = None  # Where the file has it, for writing entities back.
    whole: str | None = None  # On both parts of a divided word, if the file spells the word out.


class Placed(NamedTuple):
    start: int
    end: int
    origin: Any


class PageBuilder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._parts: list[str] = []
        self._size, self._gap = 0, ""
        self._last: Piece | None = None
        self._words: list[PageWord] = []
        self._pages: list[Page] = []
        self._lines: list[str] = []  # As they are printed, with an empty one between paragraphs.
        self._line_starts: list[int | None] = []  # None where a line opens with the rest of a word.
        self._breaks: list[int] = []
        self._top: float | None = None  # Of the last line, if that is on this page.
        self._place: Callable[[Edges], Edges] | None = None
        self.placed: list[Placed] = []  # One for each word of a piece that has an origin.

    def page(
        self, size: Sequence[float | None] | None = None, image: str | None = None, number: int | None = None
    ) -> None:
        """`size` ends in the width and the height, as a page's edges do."""
        width, height = size[-2:] if size else (None, None)
        self._pages.append(Page(number or len(self._pages) + 1, self._size, width, height, image))
        self._top = None
        self.paragraph()

    def paragraph(self) -> None:
        self._gap = "\n\n"

    def line(self, pieces: Iterable[Piece], place: Callable[[Edges], Edges] | None = None) -> None:
        """Edges are those of the upright page. `place` takes them to the page as it is stored."""
        words = [word for piece in pieces for word in _words_of(piece)]
        boxes = [word.edges for word in words if word.edges]
        cuts = (
            cell_starts(boxes, sum([len(word.text) for word in words]), is_exact=False)
            if len(boxes) == len(words)
            else []
        )
        self.row([words[start:end] for start, end in pairwise([0, *cuts, len(words)])], place)

    def row(self, cells: list[list[Piece]], place: Callable[[Edges], Edges] | None = None) -> None:
        """A line whose cells, each a list of single words, no name may cross."""
        if not cells[0]:
            return
        if len(words := cells[-1]) > 1 and words[-1].text in (*_DIVIDING, "⸗"):
            words[-2:] = [words[-2]._replace(text=words[-2].text + words[-1].text)]
        if not self._pages:
            self.page()
        first, self._place = cells[0][0], place
        text = "\t".join([" ".join([word.text for word in cell]) for cell in cells])
        is_continued = self._continue_word(first)
        if self._last and self._gap == "\n\n":
            if self._runs_on(text, first.edges):
                self._gap = "\n"
            else:
                self._lines.append("")
                self._line_starts.append(None)
        if len(cells) > 1 and not is_continued and self._gap == "\n" and "\t" in self._lines[-1]:
            self._breaks.append(self._size + 1)  # One row of a table follows another.
        self._lines.append(text)
        self._line_starts.append(None if is_continued else self._size + 1)
        for position, cell in enumerate(cells):
            if position:
                self._breaks.append(self._size + 1)
            for word in cell[is_continued and not position :]:
                self._add_word(word)
        self._gap, self._top = "\n", first.edges[1] if first.edges else -math.inf
        self._source.check_size(self._size)

    def document(self, **fields: Any) -> Document:
        fresh = filter(None, (self._line_starts[number] for number in fresh_lines(self._lines)))
        fields = self._source.identity() | {"breaks": sorted({*self._breaks, *fresh})} | fields
        return Document("".join(self._parts), words=self._words, pages=self._pages, **fields)

    def _runs_on(self, line: str, edges: Edges | None) -> bool:
        """Whether the sentence at the end of a block goes on in the block that opens with this line."""
        last = self._parts[-1]
        if last in ("of", "the", "and", "to", "in") or (line[0].islower() and last[-1] not in ".!?"):
            return True
        # Prose that fills the last line of a column goes on at the top of the next, or on the next page.
        is_elsewhere = self._top is None or (edges is not None and edges[1] < self._top)
        lines = [*self._lines[-2:], line]
        return (
            is_elsewhere
            and last[-1].isalpha()
            and len(lines) == 3
            and min(map(len, lines)) > 0.75 * max(map(len, lines))
            and all("\t" not in one and sum(map(str.islower, one.split())) > 1 for one in lines)
        )

    def _boxes(self, piece: Piece) -> tuple[Box, ...]:
        if not piece.edges:
            return ()
        return (Box(self._pages[-1].number, *(self._place(piece.edges) if self._place else piece.edges)),)

    def _add_word(self, piece: Piece) -> None:
        gap = self._gap if self._last else ""
        start = self._size + len(gap)
        self._parts += [gap, piece.text]
        self._size, self._gap, self._last = start + len(piece.text), " ", piece
        self._words.append(PageWord(start, self._size, self._boxes(piece), piece.confidence))
        if piece.origin is not None:
            self.placed.append(Placed(start, self._size, piece.origin))

    def _continue_word(self, piece: Piece) -> bool:
        if not self._last:
            return False
        head = _joining_head(self._parts[-1], piece.text, same_paragraph=self._gap == "\n")
        if piece.whole and piece.whole == self._last.whole and self._parts[-1][-1] in _HYPHENS:
            head = self._parts[-1].rstrip(_HYPHENS)
            before, after = _MARKS_AROUND.split(head + piece.text)[1::2]
            text = before + _MARKS_AROUND.split(" ".join(piece.whole.split()))[2] + after
        elif head is None:
            return False
        else:
            text = head + piece.text
        head = head[: len(text)]
        first = self._words.pop()
        self._parts[-1], self._size = text, first.start + len(text)
        confidences = [one for one in (first.confidence, piece.confidence) if one is not None]
        boxes = first.boxes + self._boxes(piece)
        self._words.append(PageWord(first.start, self._size, boxes, min(confidences, default=None)))
        if self._pages[-1].start > first.start:
            self._pages[-1] = self._pages[-1]._replace(start=self._size)
        if piece.origin is not None:
            self.placed[-1] = self.placed[-1]._replace(end=first.start + len(head))
            self.placed.append(Placed(first.start + len(head), self._size, piece.origin))
        self._gap, self._last = " ", piece
        return True


def _words_of(piece: Piece) -> list[Piece]:
    """A piece may hold a whole line. Each of its words then gets the line's box."""
    texts = piece.text.split()
    return [piece] if texts == [piece.text] else [piece._replace(text=text) for text in texts]


def _joining_head(first: str, second: str, same_paragraph: bool) -> str | None:
    """What stays of a line's last word if the next line's first word completes it."""
    head = first.rstrip(_HYPHENS)
    if head == first or not head[-1:].strip() or head[-1].isdigit() or not second[0].isalpha():
        return None
    if not (same_paragraph or second[0].islower()):
        return None
    if first[-1] in _DIVIDING:
        return head
    if len(first) - len(head) > 1 or second in (
        "and",
        "or",
        "und",
        "oder",
    ):  # A dash, or "pre- and post-war".
        return None
    is_compound = "-" in head or "-" in second[:-1] or (second[0].isupper() and not head.isupper())
    return f"{head}-" if is_compound else head


def number(value: str | None) -> float | None:
    """A missing or odd coordinate costs a word its box, not its text."""
    try:
        parsed = float((value or "").replace(",", "."))
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def share(value: str | None, out_of: float = 1) -> float | None:
    parsed = number(value)
    return (
        None if parsed is None or parsed < 0 else round(min(parsed / (100 if parsed > 1 else out_of), 1), 4)
    )


def around(points: Sequence[float | None]) -> Edges | None:
    """The rectangle around points given as x, y, x, y, ..."""
    known = [one for one in points if one is not None]
    if len(known) < max(len(points), 4):
        return None
    return min(known[::2]), min(known[1::2]), max(known[::2]), max(known[1::2])


def sized(values: Iterable[str | None]) -> Edges | None:
    """From left, top, width and height."""
    left, top, width, height = map(number, values)
    if left is None or top is None or width is None or height is None:
        return None
    return left, top, left + width, top + height


def page_stem(name: StrPath) -> Path:
    """What a scan and its OCR file have in common: p.1 for p.1.PNG, p.1.alto.xml and p.1.png.tsv."""
    path = plain_name(name).with_suffix("")
    while path.suffix.lower() in (*PICTURE_SUFFIXES, ".alto", ".page", ".hocr"):
        path = path.with_suffix("")
    return path


def picture_beside(source: Source, name: str | None) -> str | None:
    """The scan of a page. Whatever path the file names, only its own folder and the one above count."""
    if source.is_pipe:
        return None
    folder = Path(source.name).parent
    parts = [
        part
        for part in PureWindowsPath(name or "").parts[-2:]
        if part != ".." and not PureWindowsPath(part).anchor
    ]
    named = [place.joinpath(*tail) for place in (folder, folder / "..") for tail in (parts[-1:], parts)]
    stem = page_stem(source.name)
    candidates = [
        *(str(one) for one in named if one.suffix.lower() in PICTURE_SUFFIXES),
        *(
            f"{stem}{cased(suffix)}"
            for suffix in PICTURE_SUFFIXES
            for cased in (str.lower, str.upper, str.title)
        ),
    ]
    return next((os.path.normpath(one) for one in candidates if os.path.isfile(one)), None)  # noqa: PTH113
