"""What every kind of table has: headings and rows. How to find the headings, and the column of text."""

import base64
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain, islice
from statistics import mean, median_low
from typing import Any, NamedTuple

from gritner.errors import option
from gritner.formats.source import Source

SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 30
PROSE_WORDS = 3  # A column with this many words a cell is running text.
PROSE_LEAD = 3  # It is the obvious one if no other has a third as many.

_TEXT_HEADINGS = re.compile(
    r"(?:\w+ )?(?:text[eo]?|tekst|body|message|content|comment|review|tweet|sentence|description|note"
    r"|transcript|nachricht|inhalt|kommentar|commentaire|mensaje)s?"
)
_NUMBER_OR_DATE = re.compile(r"[-+]?[\d.,:/ -]*\d(?:T[\d:.+Z-]+)?")
_JSON_OR_BINARY = re.compile(r'^\[?\{"|\0')

IsHeader = Callable[[list[str]], bool]


class Row(NamedTuple):
    number: int  # As a spreadsheet shows it.
    cells: list[Any]
    line: int | None = None  # In a text file: where it begins,
    raw: str = ""  # how it is written,
    problem: str | None = None  # and why it cannot be read.

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next(
            (len(self.cells) - back for back, one in enumerate(reversed(self.cells)) if is_filled(one)), 0
        )


@dataclass
class Table:
    headings: list[str]
    header: Row | None  # None if the headings are not in a row.
    above: list[Row]  # Titles.
    rows: Iterator[Row]  # Empty ones too.
    sample: list[Row]  # The first that hold data.
    sheet: str | None = None

    def is_data(self, row: Row) -> bool:
        """Files that were joined repeat their header."""
        return bool(row.extent) and not (self.header and row.cells == self.header.cells)

    def column(self, place: int) -> list[Any]:
        return [row.cells[place] for row in self.sample if place < len(row.cells)]


def is_filled(cell: Any) -> bool:
    return cell is not None and not (isinstance(cell, str) and not cell.strip())


def plain(cell: Any) -> Any:
    """A cell as JSON can hold it."""
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, dict):
        return {str(key): plain(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(plain, cell))
    if isinstance(cell, bytes):
        return base64.b64encode(cell).decode()
    return cell.isoformat() if isinstance(cell, date | datetime | time) else str(cell)


def cell_text(cell: Any) -> str:
    return (
        "" if cell is None else cell.decode(errors="replace") if isinstance(cell, bytes) else str(plain(cell))
    )


def folded(heading: str) -> str:
    return " ".join(re.split(r"[\s_-]+", heading.casefold())).strip()


def is_text_heading(heading: str) -> bool:
    return bool(_TEXT_HEADINGS.fullmatch(folded(heading)))


def _is_value(cell: Any) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell_text(cell).strip()))


def _words(cells: Iterable[Any]) -> float:
    """In an average filled cell. Scripts without spaces count two signs as a word."""
    texts = [cell_text(cell)[:2000] for cell in cells if isinstance(cell, str | bytes) and is_filled(cell)]
    texts = [text for text in texts if not _JSON_OR_BINARY.search(text)]
    word = r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u0e00-\u0eff\u3040-\u9fff]*"
    return mean(len(re.findall(word, text)) for text in texts) if texts else 0


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether a row that might be the header looks like those below it instead."""
    cells = [cell_text(cell) for cell in row.cells]
    if any(_words([cell]) > 8 and "?" not in cell for cell in cells) and len(cells) < 4:
        return True
    values = 0
    for place, cell in enumerate(cells):
        others = [one.cells[place] for one in below if place < len(one.cells) and one.cells != row.cells]
        others = list(filter(is_filled, others))
        is_year = re.fullmatch(r"(?:1[5-9]|20)\d\d", cell)
        values += bool(others) and _is_value(cell) and not is_year and all(map(_is_value, others))
        values += is_filled(cell) and not is_year and row.cells[place] in others
    return values >= len(cells) / 4 and not any(map(is_text_heading, cells)) if values else False


def _names_text(row: Row) -> bool:
    return any(is_text_heading(cell_text(cell)) for cell in row.cells) and not any(map(_is_value, row.cells))


def _header(rows: list[Row], is_header: IsHeader | None) -> tuple[int, bool]:
    """The place of the first row of the table proper, and whether it holds the headings."""
    is_single = len({at for row in rows for at, cell in enumerate(row.cells) if is_filled(cell)}) == 1
    top = list(enumerate(rows[:MAX_TITLE_ROWS]))
    parted = [(at, row) for at, row in top if is_single or sum(map(is_filled, row.cells)) > 1] or top
    for at, row in parted:
        if is_header and is_header([cell_text(cell).strip() for cell in row.cells]):
            return at, True
    extent = median_low(row.extent for row in rows[len(rows) // 2 :])
    wide = [(at, row) for at, row in parted if row.extent >= extent or _names_text(row)] or parted
    first, row = wide[0]
    # A line such as "Exported:,4 March" is as wide as a narrow table, and a title as a single column.
    is_title = is_single or any(
        _is_value(cell) or cell_text(cell).rstrip().endswith(":") for cell in row.cells
    )
    for at, one in wide[: 5 if is_title else 1]:
        if _names_text(one):
            return at, True
    is_sentence = is_single and _words(row.cells) >= PROSE_WORDS and "?" not in str(row.cells)
    return (parted[0][0], False) if is_sentence or _is_data(row, rows[first + 1 :]) else (first, True)


def distinct(headings: Iterable[str]) -> list[str]:
    """A column without a heading is named by its number."""
    seen: Counter[str] = Counter()
    names = []
    for place, heading in enumerate(headings, 1):
        name = base = heading.strip() or str(place)
        while seen[name]:
            seen[base] += 1
            name = f"{base}_{seen[base]}"
        seen[name] += 1
        names.append(name)
    return names


def headed_table(rows: Iterable[Row], is_header: IsHeader | None, sheet: str | None = None) -> Table:
    """The header is the first row that `is_header`, or else the first that is as wide as the data."""
    rest, first, filled = iter(rows), [], []
    for row in rest:
        first.append(row)
        filled += [row] if row.extent and not row.problem else []
        if len(filled) == SAMPLE_ROWS or len(first) == 100 * SAMPLE_ROWS:
            break
    if not filled:
        return Table([], None, [], chain(first, rest), [], sheet)
    at, is_headed = _header(filled, is_header)
    start, sample = first.index(filled[at]), filled[at + is_headed :]
    header = filled[at] if is_headed else None
    width = max(filled[at].extent, median_low([row.extent for row in sample] or [0]))
    # Cells under no heading are data if the header's row reaches over them, and otherwise a sign of damage.
    width = max([width, *(min(row.extent, len(filled[at].cells)) for row in sample)])
    names = islice(chain(map(cell_text, header.cells if header else ()), [""] * width), width)
    return Table(
        distinct(names), header, first[:start], chain(first[start + is_headed :], rest), sample, sheet
    )


def place_of(name: str, headings: Sequence[str]) -> int | None:
    """Of the column with this heading, however it is spaced or capitalised, or else with this number."""
    if name in headings:
        return headings.index(name)
    alike = [place for place, heading in enumerate(headings) if folded(heading) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    return int(name) - 1 if name.isdecimal() and 0 < int(name[:9]) <= len(headings) else None


def _obvious(headings: Sequence[str], words: list[float]) -> int | None:
    if (place := place_of("text", headings)) is not None:
        return place
    ranked = sorted(range(len(words)), key=lambda place: -words[place])
    most, second = words[ranked[0]], words[ranked[1]] if ranked[1:] else 0
    named = [place for place in ranked if is_text_heading(headings[place]) and (words[place] or not most)]
    if len(named) == 1 and PROSE_LEAD * words[named[0]] >= most:
        return named[0]
    is_clear = most >= PROSE_LEAD * second and (most >= PROSE_WORDS or (most and not second))
    is_alone = most > PROSE_WORDS + 1 and second < PROSE_WORDS
    return ranked[0] if is_clear or is_alone else None


def text_column(source: Source, headings: Sequence[str], cells: Callable[[int], Iterable[Any]]) -> int:
    """The place of the column that was asked for, or else of the obvious one."""
    wanted = source.options.column
    listed = ", ".join(repr(name[:60]) for name in headings[:40]) + (", ..." if headings[40:] else "")
    if wanted is not None:
        if (place := place_of(wanted, headings)) is None:
            raise source.error(f"it has no column {wanted!r}; its columns are {listed}")
        return place
    words = [_words(cells(place)) for place in range(len(headings))]
    if (place := _obvious(headings, words)) is None:
        problem = f"no column is plainly the text; name one with {option('column')}: {listed}"
        raise source.error(problem) if max(words) >= PROSE_WORDS else source.unread(problem)
    return place
