"""From the rows of any table to documents."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

from gritner.document import OTHER_KEYS, Document
from gritner.errors import InputError, option
from gritner.formats import jsonl, provenance, records
from gritner.formats.base import Format
from gritner.formats.fields import Record, RecordError, text_of
from gritner.formats.options import ReadOptions
from gritner.formats.source import Source
from gritner.formats.tables import delimited, excel, parquet
from gritner.formats.tables.table import (
    IsHeader,
    Row,
    Table,
    cell_text,
    folded,
    is_filled,
    plain,
    text_column,
)
from gritner.progress import log
from gritner.storage import StrPath

FOUND = ("entities", "repairs")
Tables = Callable[[Source, IsHeader | None], Iterator[Table]]

# How gritner's own lists begin. They quote the text that they were made from.
_OUR_HEADINGS = (["file", "page", "box", "text", "normalized"], ["name", "type", "count", "spellings"])


class TextTable(NamedTuple):
    table: Table
    column: int  # The place of the text.
    found: dict[str, str]  # For entities and repairs, the heading of the column that holds ours, or will.


def kind_of(source: Source) -> Tables:
    if parquet.is_parquet(source):
        return parquet.tables
    is_binary = excel.is_workbook(source) or (source.suffix in excel.SUFFIXES and not source.encoding)
    return excel.tables if is_binary else delimited.tables


def _found_in(cell: Any) -> list[Record] | None:
    """The spans in a cell that we wrote, or None if it holds something else."""
    with suppress(ValueError, RecursionError):
        spans = (json.loads(cell) if isinstance(cell, str) else cell) if is_filled(cell) else []
        if isinstance(spans, list) and all(
            isinstance(one, dict) and {"start", "end", "text"} <= one.keys() for one in spans
        ):
            return spans
    return None


def _found_heading(table: Table, name: str) -> str:
    while name in table.headings:
        cells = list(filter(is_filled, table.column(table.headings.index(name))))
        if cells and all(_found_in(cell) is not None for cell in cells):
            break
        name = f"found_{name}"
    return name


def text_tables(source: Source) -> Iterator[TextTable]:
    """Of a workbook's sheets, those that have the text. It is an error if none has."""
    wanted = source.options.column
    is_header = (
        None if wanted is None or wanted.isdecimal() else lambda cells: folded(wanted) in map(folded, cells)
    )
    passed: list[tuple[Table, InputError]] = []
    has_text = False
    for table in kind_of(source)(source, is_header):
        if wanted is None and any(table.headings[: len(ours)] == ours for ours in _OUR_HEADINGS):
            raise source.unread(
                "this is gritner's own list of names, not their text; keep results as .jsonl to use them "
                f"again, or name a column with {option('column')}"
            )
        try:
            column = text_column(source, table.headings, table.column) if table.headings else 0
        except InputError as error:
            passed.append((table, error))
            continue
        has_text = has_text or bool(table.headings)
        yield TextTable(table, column, {name: _found_heading(table, name) for name in FOUND})
    if passed and not has_text:
        raise passed[0][1]
    for table, reason in passed:
        source.tell(f"the sheet {table.sheet!r} was passed over, because {reason.problem}")


def _unpacked(span: Record) -> Record:
    """Parquet gives every field, and the other keys as JSON."""
    others = json.loads(span[OTHER_KEYS]) if isinstance(span.get(OTHER_KEYS), str) else None
    return (
        span
        if not isinstance(others, dict)
        else others | {key: span[key] for key in span if key != OTHER_KEYS}
    )


def _document(source: Source, text_table: TextTable, row: Row) -> Document:
    table, column, found = text_table
    if row.problem:
        raise RecordError(row.problem)
    if len(row.cells) > len(table.headings) and row.extent > len(table.headings):
        raise RecordError(
            f"it has {row.extent} cells, and the header {len(table.headings)}; "
            "put text that holds the separator in quotation marks"
        )
    cells = dict.fromkeys(table.headings, "") | dict(zip(table.headings, row.cells, strict=False))
    text = text_of(cell_text(cells.pop(table.headings[column])))
    source.check_size(len(text), row.line)
    spans = {name: _found_in(cells.pop(heading)) for name, heading in found.items() if heading in cells}
    if None in spans.values():
        raise RecordError("its entities or repairs are not as gritner wrote them")
    ours = {name: list(map(_unpacked, listed or ())) for name, listed in spans.items()}
    document = jsonl.to_document({"text": text, **ours}, source) if any(ours.values()) else Document(text)
    identity = source.identity(f"{table.sheet}:{row.number}" if table.sheet else row.number)
    own_id = plain(cells.pop("id", None))
    document.id, document.source = own_id if is_filled(own_id) else identity["id"], identity["source"]
    document.lines = [(0, row.line or row.number)]
    document.meta = {name: plain(cell) for name, cell in cells.items()}
    document.meta = provenance.with_row(
        document.meta, source, table.headings[column], row.number, table.sheet
    )
    return document


def read(source: Source) -> Iterator[Document]:
    for text_table in text_tables(source):
        table, column, _ = text_table
        if source.options.column is None and table.headings:
            sheet = f" of the sheet {table.sheet!r}" if table.sheet else ""
            source.tell(
                f"reading the column {table.headings[column]!r}{sheet}; {option('column')} chooses another"
            )
        if titles := [row for row in table.above if row.extent]:
            source.tell(f"the rows down to {titles[-1].number} were passed over as a title")
        for row in table.rows:
            if table.is_data(row):
                try:
                    document = _document(source, text_table, row)
                except records.MALFORMED as error:
                    source.skip(f"{'' if row.line else f'row {row.number}: '}{error}", row.line)
                else:
                    yield document


def table_rows(path: StrPath, is_header: IsHeader | None = None) -> Iterator[tuple[int, list[str]]]:
    """A list's header and then its rows, each with its line, as text of one width; then the next sheet's."""
    with closing(Source(str(path), ReadOptions())) as source:
        for table in kind_of(source)(source, is_header):
            if table.headings and (not table.sheet or not is_header or is_header(table.headings)):
                width = len(table.headings)
                yield (table.header.line or table.header.number) if table.header else 0, table.headings
                for row in filter(table.is_data, table.rows):
                    if row.problem or row.extent > width:
                        raise source.error(row.problem or "this row has more cells than the header", row.line)
                    cells = [cell_text(cell).strip() for cell in row.cells[:width]]
                    yield row.line or row.number, cells + [""] * (width - len(cells))
            elif table.headings:
                log.warning(f"{source}: the sheet {table.sheet!r} was passed over, as it lacks the headings")


FORMAT = Format("table", (".csv", ".tab", ".psv"), delimited.is_table, read)
EXCEL = Format("excel", excel.SUFFIXES, excel.is_workbook, read)
PARQUET = Format("parquet", (".parquet",), parquet.is_parquet, read)
