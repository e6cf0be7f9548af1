"""A document as the sheets that viewer.js shows: one for each page, or for each screenful of plain text."""

import math
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gritner.document import DATE, Box, Document, Page, Repair, overlapping
from gritner.formats.provenance import name_of
from gritner.formats.spreadsheet import boxes_by_line

SHEET_CHARACTERS = 4000
_HUES = {"PER": 212, "LOC": 140, "ORG": 32, "MISC": 285}

View = dict[str, Any]


class Sheet(NamedTuple):
    title: str
    start: int
    end: int
    page: Page | None


def hue(label: str) -> int:
    return _HUES.get(label) or zlib.crc32(label.encode(errors="replace")) % 360


def share(value: float | None) -> float | None:
    """A confidence that can be shown. JSON has no NaN."""
    return round(value, 4) if value is not None and math.isfinite(value) else None


def sheets_of(document: Document) -> list[Sheet]:
    name = "Text" if document.id is None else name_of(document)
    pages: Sequence[Page | None] = document.pages
    starts = [0, *(page.start for page in document.pages[1:])]
    if not pages:
        starts = list(_screenfuls(document.text))
        pages = [None] * len(starts)
    sheets = []
    for part, (page, start, end) in enumerate(
        zip(pages, starts, [*starts[1:], len(document.text)], strict=True), 1
    ):
        place = f", page {page.number}" if page else f", part {part}"
        sheets.append(Sheet(name + place * (len(pages) > 1), start, max(start, end), page))
    return sheets


def _screenfuls(text: str) -> Iterator[int]:
    start = 0
    yield start
    while len(text) - start > 1.5 * SHEET_CHARACTERS:
        first, last = start + SHEET_CHARACTERS // 2, start + SHEET_CHARACTERS
        cuts = (text.rfind(gap, first, last) + len(gap) for gap in ("\n\n", "\n", ". ", " "))
        yield (start := next((cut for cut in cuts if cut > first), last))


def starting_on(sheet: Sheet, mentions: Sequence[Any]) -> slice:
    """Which of these mentions, in order of their starts, the sheet shows."""
    return slice(
        *(bisect_left(mentions, edge, key=lambda one: one.start) for edge in (sheet.start, sheet.end))
    )


def _respelling(written: str, meant: str | None) -> str | None:
    """Capitals and line breaks are not errors."""
    return meant if meant and meant.casefold().split() != written.casefold().split() else None


def mark_view(
    text: str, start: int, end: int, label: str, spelling: str | None, boxes: Iterable[Box], **more: Any
) -> View:
    meant = None if label == DATE else _respelling(text[start:end], spelling)
    edges = [[round(edge, 1) for edge in box[1:]] for box in boxes_by_line(boxes)]
    return {
        "start": start,
        "end": end,
        "label": label,
        "hue": hue(label),
        "meant": meant,
        "boxes": edges,
        **more,
    }


def sheet_view(
    sheet: Sheet, text: str, repairs: Sequence[Repair], marks: list[View], picture: str | None
) -> View:
    """The page's script turns `picture` into an address. A name that runs over the end is shown whole."""
    end = max([sheet.end, *(mark["end"] for mark in marks)])
    return {
        "title": sheet.title,
        "start": sheet.start,
        "text": text[sheet.start : end],
        "marks": marks,
        "repairs": [
            {"start": one.start, "end": one.end, "meant": one.text}
            for one in repairs[overlapping(repairs, sheet.start, end)]
            if sheet.start <= one.start and _respelling(text[one.start : one.end], one.text)
        ],
        "picture": picture,
        "size": [sheet.page.width, sheet.page.height] if sheet.page else None,
    }
