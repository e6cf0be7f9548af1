"""CSV and TSV, with any usual separator, as programs and people really save them."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from gritner.formats.limits import MAX_DOCUMENT_CHARACTERS
from gritner.formats.source import Source, line_problem
from gritner.formats.tables.table import (
    SAMPLE_ROWS,
    IsHeader,
    Row,
    Table,
    folded,
    headed_table,
    is_text_heading,
)

_SEPARATORS = "\t,;|\x1f^~:"
_SINGLE = "\0"  # As the separator of a table with one column: no line that can be read holds it.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))


class Dialect(NamedTuple):
    separator: str
    width: int  # Of most rows.
    agreement: float  # The share of the first rows that have this width.

    def line(self, cells: Sequence[str], quoting: int = csv.QUOTE_MINIMAL) -> str:
        """A row, without its line end."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.written_separator, quoting=quoting).writerow(cells)  # type: ignore[arg-type]
        return text.getvalue().removesuffix("\r\n")

    @property
    def written_separator(self) -> str:
        return "," if self.separator == _SINGLE else self.separator


def _rows(lines: Iterable[str], separator: str, width: int = 0) -> Iterator[Row]:
    """A quotation mark that is out of place is part of the text, and does not swallow the rows below."""
    fresh, again, taken, line = iter(lines), deque[str](), list[str](), 1

    def next_line() -> str:
        taken.append(again.popleft() if again else next(fresh))
        return taken[-1]

    # The reader stops at the end of the input, so each row gets one of its own.
    dialect = csv.reader([], delimiter=separator, skipinitialspace=True, strict=True).dialect
    for number in count(1):
        taken.clear()
        problem = None
        try:
            cells = next(csv.reader(iter(next_line, None), dialect), None)
            is_literal = (
                separator == "\t"
                and len(taken) > 1
                and all(one.count("\t") == width - 1 > 0 for one in taken)
            )
        except csv.Error:
            cells, is_literal = [], True
        if cells is None:
            return
        if is_literal:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\r\n").split(separator)
            if width and len(cells) != width:
                problem = "a quotation mark is out of place; mend the row"
        raw = "".join(taken)
        yield Row(number, cells, line, raw, line_problem(raw) or problem)
        line += len(taken)


def _dialect_with(lines: list[str], separator: str) -> Dialect:
    rows = [row for row in islice(_rows(lines, separator), SAMPLE_ROWS) if row.extent]
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
    return Dialect(separator, width, widths[width] / max(len(rows), 1))


def dialect_of(source: Source) -> Dialect:
    lines = [f"{line}\n" for line in source.head_lines() or [source.text_head]]
    if hint := _EXCEL_HINT.fullmatch(lines[0].strip(" \r\n")):
        return _dialect_with(lines[1:], hint[1])
    wanted = folded(source.options.column or "")

    def is_named(cell: str) -> bool:
        return is_text_heading(cell) or (bool(wanted) and folded(cell) == wanted)

    def merit(dialect: Dialect) -> tuple[bool, float]:
        """Commas in prose may be regular too, but they have a space after them, and no heading."""
        rows = [row for row in islice(_rows(lines, dialect.separator), 30) if row.extent]
        parted = [row for row in rows if len(row.cells) > 1]
        is_usual = dialect.separator in "\t,;|"
        top = parted[:3] if is_usual else [row for row in parted if row is rows[0]]
        is_headed = any(is_named(cell) for row in top for cell in row.cells)
        is_prose = dialect.separator != "\t" and all(
            row.raw.count(dialect.separator) == row.raw.count(f"{dialect.separator} ") for row in parted
        )
        return is_headed, dialect.agreement * (0.4 if is_prose else 1) * (1 if is_usual else 0.55)

    present = [one for one in _SEPARATORS if one in source.text_head]
    dialects = [one for one in (_dialect_with(lines, separator) for separator in present) if one.width > 1]
    best = max(dialects, key=merit, default=None)
    is_headed, agreement = merit(best) if best else (False, 0)
    has_lone_heading = any(is_named(line.strip('" \n')) for line in lines[:5])
    if best and (is_headed or (agreement >= 0.4 and not has_lone_heading and _reaches_top(best, lines))):
        return best
    return Dialect(_SINGLE, 1, 1)


def _reaches_top(dialect: Dialect, lines: list[str]) -> bool:
    """Whether the first row that is parted is more than a line of prose with a comma in it."""
    first = next(row for row in _rows(lines, dialect.separator) if len(row.cells) > 1)
    return dialect.agreement > 0.5 or f"{dialect.separator} " not in first.raw


def tables(source: Source, is_header: IsHeader | None) -> Iterator[Table]:
    separator, width, _ = dialect_of(source)
    rows = _rows(source.raw_lines(), separator, width)
    yield headed_table((row._replace(cells=[]) if _is_hint(row) else row for row in rows), is_header)


def _is_hint(row: Row) -> bool:
    return row.number == 1 and bool(_EXCEL_HINT.fullmatch(row.raw.strip(" \r\n")))


def is_table(source: Source) -> bool:
    """Under another name, or none, only a regular table with a heading for its text counts."""
    dialect = dialect_of(source)
    lines = [f"{line}\n" for line in source.head_lines()]
    if source.suffix == ".tsv":
        return dialect.width > 1 or any(len(line.split()) > 2 or is_text_heading(line) for line in lines)
    rows = [row for row in islice(_rows(lines, dialect.separator), SAMPLE_ROWS) if len(row.cells) > 1]
    return (
        dialect.separator in "\t,;"
        and dialect.agreement >= 0.6
        and len(rows) > 1
        and any(map(is_text_heading, rows[0].cells))
        and all(len(cell.split()) < 4 for cell in rows[0].cells)
        and f"{dialect.separator} " not in rows[0].raw
    )
