"""Workbooks of Excel and LibreOffice. Each visible sheet is a table."""

import re
from collections.abc import Iterator
from typing import Any

from gritner.formats.archives import ZIP_START, check_zip
from gritner.formats.limits import MAX_SHEET_CELLS
from gritner.formats.source import Source
from gritner.formats.tables.table import IsHeader, Row, Table, headed_table

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_CELL_WITH_VALUE = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*(?<!/)>""")


def is_workbook(source: Source) -> bool:
    marks = (b"xl/workbook.xml", b"xl/worksheets/", b"xl/_rels/", b"opendocument.spreadsheet")
    return source.head.startswith(ZIP_START) and any(mark in source.head for mark in marks)


def _check_extent(source: Source) -> None:
    """Two cells far apart make a tiny file, and a sheet that no memory holds."""
    corners: dict[str, tuple[int, int, bytes]] = {}

    def inspect(name: str, block: bytes) -> None:
        height, width, tail = corners.get(name, (0, 0, b""))
        if cells := _CELL_WITH_VALUE.findall(tail + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            height, width = max(height, *map(int, numbers)), max(width, *map(_column_number, letters))
        corners[name] = height, width, block[-1000:]
        if height * width > MAX_SHEET_CELLS:
            raise source.error(
                f"a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells; save it as CSV"
            )

    check_zip(source, inspect)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _value(cell: Any) -> Any:
    """A sheet holds 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def tables(source: Source, is_header: IsHeader | None) -> Iterator[Table]:
    import python_calamine as calamine

    if source.head.startswith(ZIP_START):
        _check_extent(source)
    try:
        with source.path().open("rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible:
                source.tell(f"the hidden sheet {about.name!r} was passed over")
            elif about.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.start:
                    margin = [""] * sheet.start[1]
                    cells = (margin + list(map(_value, row)) for row in sheet.iter_rows())
                    yield headed_table((Row(*one) for one in enumerate(cells, 1)), is_header, about.name)
    except calamine.CalamineError as error:
        raise source.error(
            f"this workbook is damaged, or locked with a password ({error}); save it again"
        ) from error
