"""Tesseract's TSV, with or without its header."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.columns import split_cells
from gritner.formats.pages.builder import PageBuilder, Piece, picture_beside, share, sized
from gritner.formats.pages.geometry import Edges
from gritner.formats.source import Source
from gritner.formats.streams import suffix_of

_PAGE_LEVEL = 1
_ROW = re.compile(r'\s*"?[1-5]"?([\t,;])(?: *"?-?\d+"? *\1){9} *"?-?[\d.,]+')
_HEADER = re.compile(r'\s*"?level"?\s*([\t,;])\s*"?page_num\b', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class Row(NamedTuple):
    level: int
    place: tuple[int, ...]  # The numbers of its page, block, paragraph and line.
    edges: Edges | None
    confidence: float | None
    text: str


def parse_row(cells: list[str]) -> Row:
    level, *place = map(int, cells[:5])
    return Row(level, tuple(place), sized(cells[6:10]), share(cells[10], 100), " ".join(cells[11:]))


def add_rows(
    builder: PageBuilder, rows: Iterable[Row], place: Callable[[Edges], Edges] | None = None
) -> None:
    """The words of one page."""
    for _, paragraph in groupby(rows, lambda row: row.place[:3]):
        builder.paragraph()
        for _, line in groupby(paragraph, lambda row: row.place):
            builder.line([Piece(row.text, row.edges, row.confidence) for row in line], place)


def _first_row(source: Source) -> tuple[int, str] | None:
    """The line at which the table starts, and its separator."""
    matches = (_HEADER.match(line) or _ROW.match(line) for line in source.head_lines()[:10])
    return next(((number, match[1]) for number, match in enumerate(matches, 1) if match), None)


def _rows(source: Source) -> Iterator[Row]:
    start, separator = _first_row(source) or (1, "\t")
    # Tesseract quotes nothing, so "Dear is a word. A spreadsheet quotes every cell with a quotation mark.
    marked = [cell for line in source.head_lines() for cell in line.split("\t") if '"' in cell]
    quoted = separator != "\t" or (
        all(map(_QUOTED.fullmatch, marked))
        and any('""' in cell or cell in ('"5"', '"text"') for cell in marked)
    )
    for number, line in source.lines():
        if number >= start and not _HEADER.match(line) and (cells := split_cells(line, separator, quoted)):
            try:
                yield parse_row(cells)
            except (ValueError, IndexError) as error:
                raise source.error(
                    f"expected Tesseract's 12 columns, but found {line[:60]!r}", number
                ) from error


def read(source: Source) -> Iterator[Document]:
    builder, image = PageBuilder(source), picture_beside(source, None)
    for count, (_, group) in enumerate(groupby(_rows(source), lambda row: row.place[0])):
        if count and suffix_of(image or "") not in (".tif", ".tiff"):  # No other picture has a second page.
            image = None
        rows = list(group)
        edges = rows[0].edges if rows[0].level == _PAGE_LEVEL else None
        builder.page(edges, image)
        add_rows(builder, rows)
    yield builder.document()


FORMAT = Format("tesseract", (".tsv",), lambda source: bool(_first_row(source)), read)
