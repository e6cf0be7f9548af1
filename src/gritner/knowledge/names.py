"""Name lists: reading the user's, and keeping a copy in the knowledge base."""

import csv
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gritner.errors import GritnerError, option
from gritner.formats.reading import find_sources, paths_in
from gritner.formats.source import ReadOptions, Source
from gritner.storage import StrPath

NAMES = "names.tsv"
MAX_NAME_CHARACTERS = 1000
_HEADINGS = frozenset({"name", "names"})

Name = tuple[str | None, str]  # Its type, if the list has one, and its spelling.


class NameList(NamedTuple):
    type: str | None
    path: str

    @classmethod
    def parse(cls, option: StrPath) -> "NameList":
        """From FILE or TYPE=FILE. A file whose own name has an equals sign is taken whole."""
        whole = os.fspath(option)
        label, equals, path = whole.partition("=")
        if not equals or os.path.exists(whole) or os.sep in label:  # noqa: PTH110 (Path raises for a long name)
            return cls(None, whole)
        return cls("_".join(label.split()) or None, path)


def typed_lists(settings: StrPath | Iterable[StrPath]) -> list[NameList]:
    lists = [NameList.parse(one) for one in paths_in(settings)]
    if not all(one.type for one in lists):
        raise GritnerError(f"Each list needs its type, as in {option('names', 'PER=people.txt')}.")
    return lists


def _table_names(source: Source) -> Iterator[tuple[int, str]]:
    """The column headed "name", or else the only column."""
    top = list(islice((line for _, line in source.lines()), 20))
    for delimiter in "\t;,":
        for skipped, row in enumerate(csv.reader(top, delimiter=delimiter), 1):
            headed = [at for at, cell in enumerate(row) if cell.strip().lower() in _HEADINGS]
            if headed and len(row) > 1:
                return _column(source, delimiter, skipped, headed[0], len(row))
    skipped = next((at for at, line in enumerate(top, 1) if line.strip('" ').lower() in _HEADINGS), 0)
    common = next((one for one in "\t;" if all(one in line for line in top if line.strip())), None)
    return _column(source, common or ("\t" if source.suffix == ".tsv" else ","), skipped, 0, 1)


def _column(
    source: Source, delimiter: str, skipped: int, column: int, width: int
) -> Iterator[tuple[int, str]]:
    rows = csv.reader((f"{line}\n" for _, line in source.lines()), delimiter=delimiter, strict=True)
    try:
        for row in islice(rows, skipped, None):
            if any(cell.strip() for cell in row[width:]):
                raise source.error(
                    'this row has more cells than expected. Head the column of names with "name" and put '
                    "names that hold a separator in quotes, or give a .txt file with one name a line",
                    rows.line_num,
                )
            yield rows.line_num, row[column] if column < len(row) else ""
    except csv.Error as error:
        raise source.error(
            f"a quotation mark is out of place ({error}); mend the row", rows.line_num
        ) from error


def _names_in(source: Source) -> Iterator[str]:
    with closing(source):
        found = False
        for number, cell in _table_names(source) if source.suffix in (".csv", ".tsv") else source.lines():
            if "\t" in cell.strip():
                raise source.error(
                    'expected one name a line, but found a tab; save a table as .tsv, with a heading "name"',
                    number,
                )
            if len(cell) > MAX_NAME_CHARACTERS:
                raise source.error(f"expected one name a line, but found {len(cell):,} characters", number)
            if name := " ".join(unicodedata.normalize("NFC", cell).split()):
                found = True
                yield name
        if not found:
            raise source.error("this name list is empty; put one name on each line")


def read_names(lists: Iterable[NameList]) -> Iterator[Name]:
    """The names, lazily. A file that is missing is reported at once."""
    files = [(label, source) for label, path in lists for source in find_sources(path, ReadOptions())]
    return ((label, name) for label, source in files for name in _names_in(source))


def write_names(folder: Path, names: Iterable[Name]) -> int:
    count = 0
    with (folder / NAMES).open("w", encoding="utf-8", newline="\n") as file:
        for label, name in names:
            file.write(f"{label or ''}\t{name}\n")
            count += 1
    return count


def stored_names(folder: Path) -> Iterator[Name]:
    with (folder / NAMES).open(encoding="utf-8") as file:
        for line in file:
            label, _, name = line.rstrip("\n").partition("\t")
            yield label or None, name
