"""Rows of CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence

BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel does not read UTF-8.


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.replace("\0", " ").split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoted, so that a program that divides at semicolons finds no formula inside a cell.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()
