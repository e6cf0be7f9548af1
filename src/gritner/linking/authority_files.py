"""Reading authority lists: which column holds what, and what its cells mean."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from gritner.errors import InputError, option
from gritner.formats.options import ReadOptions
from gritner.formats.registry import TABLES
from gritner.formats.source import Source
from gritner.formats.streams import suffix_of
from gritner.formats.tables.reading import kind_of, table_rows
from gritner.linking.authority import Record
from gritner.linking.mentions import NO_LINK
from gritner.linking.names import PLACE, standard_kind
from gritner.linking.words import folded_words
from gritner.settings import as_tuple
from gritner.storage import StrPath

MAX_NAME_CHARACTERS = 1000
_HEADER_LINES = 200
# The headings of each column, without case, accents or spaces, and the likeliest first.
_HEADINGS = {
    "id": "id identifier identifiant ref qid wikidata wikidataid uri gnd gndid viaf viafid geonameid "
    "geonamesid sku productid placeid personid authorityid item code key url",
    "name": "name preferredname preflabel fullname placename productname itemlabel label nom "
    "bezeichnung names title product place person",
    "surname": "surname lastname familyname nachname",
    "given": "forename forenames firstname givenname vorname prenom",
    "aliases": "aliases alias alternatenames alternativenames altnames altlabel altlabels itemaltlabel "
    "othernames variants variantnames synonyms alsoknownas aka varianten variantes",
    "type": "type entitytype kind typ",
    "latitude": "latitude lat breite breitengrad",
    "longitude": "longitude lon lng long lange langengrad",
    "population": "population pop inhabitants einwohner habitants",
}
_HEMISPHERE = re.compile(r"(.*?)\s*°?\s*([NSEW]?)", re.DOTALL)
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")
_NO_VALUE = ("", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown")

_Numbered = dict[str, tuple[object, Record]]  # For each identifier of digits, its first table and record.


def _plain(heading: str) -> str:
    return "".join(folded_words(heading))


def _columns(cells: list[str], id_column: str | None) -> dict[str, int]:
    plain = [_plain(cell) for cell in cells]
    wanted = {role: headings.split() for role, headings in _HEADINGS.items()}
    wanted["id"] = [_plain(id_column)] if id_column else wanted["id"]
    found = {
        role: next((plain.index(one) for one in headings if one in plain), -1)
        for role, headings in wanted.items()
    }
    if found["given"] >= 0 and (found["surname"] >= 0 or plain[found["name"]] in ("name", "nom")):
        found["name"] = found["surname"] if found["surname"] >= 0 else found["name"]
    else:
        found["name"], found["given"] = found["name"] if found["name"] >= 0 else found["surname"], -1
    return {role: at for role, at in found.items() if at >= 0}


def _is_header(cells: list[str], id_column: str | None = None) -> bool:
    return {"id", "name"} <= _columns(cells, id_column).keys()


def has_identifiers(path: StrPath) -> bool:
    """Whether this file is a table that can serve as an authority list."""
    suffixes = {".tsv", *(suffix for format in TABLES for suffix in format.suffixes)}
    if Path(path).is_file() and suffix_of(path) in suffixes:
        with suppress(InputError), closing(Source(str(path), ReadOptions())) as source:
            return any(_is_header(table.headings) for table in kind_of(source)(source, _is_header))
    return False


def _degrees(cell: str, limit: int) -> float | None:
    if cell.lower() in _NO_VALUE:
        return None
    try:
        value = float(cell)
    except ValueError:
        digits, side = _HEMISPHERE.fullmatch(cell).groups()  # type: ignore[union-attr]
        try:
            value = float(digits.replace(",", ".").replace("−", "-")) * (-1 if side in ("S", "W") else 1)
        except ValueError:
            value = math.nan
    if not abs(value) <= limit:
        raise ValueError(f"{cell!r:.40} is no coordinate; write decimal degrees from -{limit} to {limit}")
    return value


def _population(cell: str) -> float | None:
    if cell.lower() in _NO_VALUE:
        return None
    try:
        value = float(re.sub(r"\D", "", cell) if _GROUPED_DIGITS.fullmatch(cell) else cell.replace(",", "."))
    except ValueError:
        raise ValueError(f"{cell!r:.40} is no population; write a number, or leave the cell empty") from None
    return value if 1 <= value < math.inf else None


def _aliases(cell: str, is_place: bool) -> tuple[str, ...]:
    """A comma divides only the names of places, since "Hume, David" is one name."""
    separator = next((mark for mark in "|\n;" if mark in cell), "," if is_place else "|")
    return tuple(name for name in map(str.strip, cell.split(separator)) if name) if cell else ()


def _record(row: dict[str, str]) -> Record:
    ref, name = row.get("id", ""), " ".join(f"{row.get('given', '')} {row.get('name', '')}".split())
    if not ref or ref == NO_LINK:
        raise ValueError(f"{name!r:.40} has no identifier; give it one, or delete the row")
    latitude, longitude = _degrees(row.get("latitude", ""), 90), _degrees(row.get("longitude", ""), 180)
    if (latitude is None) != (longitude is None):
        raise ValueError("it has only one of its two coordinates; give both or neither")
    population = _population(row.get("population", ""))
    kind = standard_kind(row.get("type", "")) or (PLACE if "latitude" in row or "population" in row else None)
    aliases = _aliases(row.get("aliases", ""), kind == PLACE)
    if max(map(len, (name, *aliases))) > MAX_NAME_CHARACTERS:
        raise ValueError(f"a name is longer than the limit of {MAX_NAME_CHARACTERS:,} characters")
    return Record(ref, name, aliases, kind, latitude, longitude, population)


def _unambiguous(record: Record, table: object, numbered: _Numbered) -> Record:
    """A list of people and one of places may each count from 1, and then 1 would mean both."""
    if record.ref.isdigit():
        first_table, first = numbered.setdefault(record.ref, (table, record))
        is_elsewhere = first_table is not table or first.kind != record.kind
        if is_elsewhere and {first.name, *first.aliases}.isdisjoint([record.name, *record.aliases]):
            raise ValueError(
                f"the identifier {record.ref:.40} is that of {record.name!r:.40} here and of "
                f"{first.name!r:.40} in another list; give each list's numbers a prefix, such as P or L"
            )
    return record


def _records_in(path: StrPath, id_column: str | None, numbered: _Numbered) -> Iterator[Record]:
    is_header = partial(_is_header, id_column=id_column)
    rows = table_rows(path, is_header)
    line, header = next(rows, (None, []))
    columns = _columns(header, id_column)
    if not is_header(header):
        found = f"The headings are {', '.join(map(repr, header[:12])):.300}. " if header else ""
        raise InputError(
            path,
            f"an authority list needs a column headed {id_column or 'id'!r} and one headed 'name'. "
            f"{found}{option('id_column')} names another column of identifiers",
            line,
        )
    is_empty, table = True, object()
    for line, cells in rows:
        if cells == header or ((line or 0) <= _HEADER_LINES and is_header(cells)):  # As a new sheet begins.
            header, columns, table = cells, _columns(cells, id_column), object()
            continue
        row = {role: cells[at] for role, at in columns.items()}
        if row["name"] or row.get("aliases"):
            try:
                yield _unambiguous(_record(row), table, numbered)
            except ValueError as error:
                raise InputError(path, str(error), line) from None
            is_empty = False
    if is_empty:
        raise InputError(path, "this authority list has no names under its header")


def read_records(paths: StrPath | Iterable[StrPath], id_column: str | None) -> Iterator[Record]:
    numbered: _Numbered = {}
    for path in as_tuple(paths):
        yield from _records_in(path, id_column, numbered)
