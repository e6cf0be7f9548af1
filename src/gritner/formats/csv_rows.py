"""Rows of CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel does not read UTF-8.


def inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula. A negative number is none."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(
        r"-\d+(?:[.,]\d+)?", text
    )
    return f"'{text}" if is_formula else text


def _cell(value: object) -> object:
    return inert(" ".join(value.replace("\0", " ").split())) if isinstance(value, str) else value


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoted, so that a program that divides at semicolons finds no formula inside a cell.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()
