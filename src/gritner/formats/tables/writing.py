"""Writing a table back, with its text changed or with columns for what was found.

The table is read a second time, in step with the documents, so that all else stays as it was.
"""

import csv
import io
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from gritner.document import Document
from gritner.errors import GritnerError, require
from gritner.formats import provenance, records
from gritner.formats.base import Format
from gritner.formats.csv_rows import BYTE_ORDER_MARK, inert
from gritner.formats.encoding import UTF8
from gritner.formats.fields import to_json
from gritner.formats.notes import Notes
from gritner.formats.source import Source
from gritner.formats.streams import suffix_of
from gritner.formats.tables import delimited, excel, parquet, xlsx
from gritner.formats.tables.reading import FOUND, TextTable, kind_of, text_tables
from gritner.formats.tables.table import Row, cell_text, plain


class _Matcher:
    """Hands out the documents by their rows. A row that could not be read has none."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = iter(documents)
        self._next = next(self._documents, None)

    def of(self, row: int, sheet: str | None = None) -> Document | None:
        document = self._next
        if not document or (document.meta.get(provenance.ROW), document.meta.get(provenance.SHEET)) != (
            row,
            sheet,
        ):
            return None
        self._next = next(self._documents, None)
        return document

    def finish(self) -> None:
        if self._next:
            raise GritnerError("These results are not the table's rows, so it cannot be written back.")


class _Job(NamedTuple):
    source: Source
    documents: _Matcher
    adds_columns: bool
    suffix: str
    notes: Notes

    def found(self, text_table: TextTable) -> dict[str, str]:
        """Columns of ours that the table has already are kept true to the text."""
        headings = text_table.table.headings
        return {name: one for name, one in text_table.found.items() if self.adds_columns or one in headings}

    def places(self, text_table: TextTable) -> tuple[list[str], dict[str, int]]:
        """The headings to add, and where the entities and the repairs go."""
        headings, found = text_table.table.headings, self.found(text_table)
        added = [one for one in found.values() if one not in headings]
        return added, {name: [*headings, *added].index(one) for name, one in found.items()}

    def only_table(self) -> TextTable:
        first, *others = islice(text_tables(self.source), 2)
        if others:
            raise GritnerError(f"{self.source} has text in several sheets, so write it to an .xlsx file.")
        return first

    def changes(self, text_table: TextTable) -> Iterator[tuple[Row, dict[int, str]]]:
        """Every row, from the very first, with its new cells by their places."""
        (table, column, _), (added, places) = text_table, self.places(text_table)
        yield from ((row, {}) for row in table.above)
        if table.header:
            yield table.header, dict(enumerate(added, len(table.headings)))
        for row in table.rows:
            cells = {}
            if document := self.documents.of(row.number, table.sheet):
                cells = {at: _as_json(getattr(document, name)) for name, at in places.items()}
                if document.text != "".join(map(cell_text, row.cells[column : column + 1])):
                    cells[column] = document.text
            yield row, cells

    def named_changes(self, text_table: TextTable) -> Iterator[tuple[Row, dict[int, str]]]:
        """As `changes`, with a row for a Parquet file's headings."""
        if kind_of(self.source) is parquet.tables:
            yield Row(0, text_table.table.headings + self.places(text_table)[0]), {}
        yield from self.changes(text_table)


def _as_json(items: list[Any]) -> str:
    return json.dumps(list(map(to_json, items)), ensure_ascii=False)


def _changed(cells: list[Any], changes: dict[int, str]) -> list[Any]:
    cells = cells + [""] * (max(changes, default=-1) + 1 - len(cells))
    return [changes.get(place, cell) for place, cell in enumerate(cells)]


def _flat(cell: Any) -> Any:
    return json.dumps(plain(cell), ensure_ascii=False) if isinstance(cell, list | dict) else cell


def _in_own_dialect(job: _Job) -> Iterator[str]:
    dialect = delimited.dialect_of(job.source)
    if job.source.encoding != UTF8 or job.source.head.startswith(BYTE_ORDER_MARK.encode()):
        yield BYTE_ORDER_MARK
    for row, changes in job.changes(job.only_table()):
        line = row.raw.rstrip("\r\n")
        if changes:
            cells, end = _changed(row.cells, changes), row.raw[len(line) :]
            is_all_quoted = line == dialect.line(row.cells, csv.QUOTE_ALL)
            quoting = csv.QUOTE_ALL if is_all_quoted else csv.QUOTE_MINIMAL
            if min(changes) >= len(row.cells) and dialect.width > 1:
                yield line + dialect.line(["", *cells[len(row.cells) :]], quoting).removeprefix('""') + end
            elif (
                line == dialect.separator.join(row.cells)
                and not set("".join(changes.values())) & {dialect.separator, *"\r\n"}
                and len(cells) == len(row.cells)
            ):
                yield dialect.separator.join(cells) + end
            else:
                yield dialect.line(cells, quoting) + end
        else:
            yield row.raw


def _as_delimited(job: _Job) -> Iterator[str]:
    dialect = delimited.Dialect("\t" if job.suffix in (".tsv", ".tab") else ",", 0, 1)
    yield BYTE_ORDER_MARK
    for row, changes in job.named_changes(job.only_table()):
        yield dialect.line([inert(cell_text(_flat(cell))) for cell in _changed(row.cells, changes)]) + "\r\n"


def _in_own_workbook(job: _Job) -> Iterator[bytes]:
    changes = {
        str(one.table.sheet): {row.number: cells for row, cells in job.changes(one) if cells}
        for one in text_tables(job.source)
    }
    yield xlsx.changed_workbook(job.source, changes, job.notes)


def _as_workbook(job: _Job) -> Iterator[bytes]:
    import openpyxl

    def typed(sheet: Any, value: Any) -> Any:
        """Text stays text, even if it begins like a formula."""
        if not isinstance(value, str):
            return value
        cell = openpyxl.cell.WriteOnlyCell(sheet, xlsx.fitting(value))
        cell.data_type = "s"
        return cell if value else None

    workbook = openpyxl.Workbook(write_only=True)
    for text_table in text_tables(job.source):
        sheet = workbook.create_sheet(text_table.table.sheet)
        for row, changes in job.named_changes(text_table):
            cells = _changed(row.cells, changes)
            if row.number >= xlsx.MAX_ROWS or len(cells) > xlsx.MAX_COLUMNS:
                raise GritnerError("This table has more rows or columns than Excel holds; write CSV.")
            values = cells if text_table.table.sheet else (plain(_flat(cell)) for cell in cells)
            sheet.append([typed(sheet, value) for value in values])
    workbook.save(content := io.BytesIO())
    yield content.getvalue()


def _arrow_batches(job: _Job, text_table: TextTable, arrow: Any) -> Iterator[tuple[Any, list[int]]]:
    """The table's own batches and their rows' numbers, ending with an empty one. Other kinds become text."""
    table = text_table.table
    if kind_of(job.source) is parquet.tables:
        start = 1
        for batch in parquet.batches(job.source):
            yield arrow.Table.from_batches([batch]), list(range(start, start := start + len(batch)))
        with parquet.opened(job.source) as file:
            schema = file.schema_arrow
    else:
        schema, rows = (
            arrow.schema([(name, arrow.string()) for name in table.headings]),
            filter(table.is_data, table.rows),
        )
        while some := list(islice(rows, parquet.BATCH_ROWS)):
            cells = [dict(zip(table.headings, map(cell_text, row.cells), strict=False)) for row in some]
            yield arrow.Table.from_pylist(cells, schema), [row.number for row in some]
    yield schema.empty_table(), []


def _as_parquet(job: _Job) -> Iterator[bytes]:
    arrow, files = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
    from gritner.formats.arrow import found_columns

    text_table, writer = job.only_table(), None
    table, column, _ = text_table
    with tempfile.TemporaryFile() as file:
        for batch, numbers in _arrow_batches(job, text_table, arrow):
            old = batch.column(column).to_pylist()
            rows = zip(numbers, old, strict=True)
            documents = [
                job.documents.of(number, table.sheet) or Document(cell_text(text)) for number, text in rows
            ]
            new = [
                was if one.text == cell_text(was) else one.text
                for was, one in zip(old, documents, strict=True)
            ]
            if new != old:
                batch = batch.set_column(
                    column, batch.field(column), arrow.array(new, batch.field(column).type)
                )
            found = found_columns(documents)
            for name, heading in job.found(text_table).items():
                if heading in batch.column_names:
                    batch = batch.set_column(batch.column_names.index(heading), heading, found[name])
                else:
                    batch = batch.append_column(heading, found[name])
            writer = writer or files.ParquetWriter(file, batch.schema)
            if numbers:
                writer.write_table(batch)
        assert writer is not None
        writer.close()
        file.seek(0)
        yield from iter(partial(file.read, 1 << 20), b"")


def _as_records(job: _Job) -> Iterator[str]:
    def changed() -> Iterator[Any]:
        for position, (_, record) in enumerate(records.numbered(job.source), 1):
            if document := job.documents.of(position):
                column = document.meta[provenance.COLUMN]
                record |= {column: document.text} if document.text else {}
                record |= {
                    name: list(map(to_json, getattr(document, name)))
                    for name in FOUND
                    if getattr(document, name)
                }
            if isinstance(record, dict):
                yield record

    return records.dumped(changed(), as_array=job.suffix == ".json")


def _writer(source: Source, suffix: str) -> Callable[[_Job], Iterator[str] | Iterator[bytes]]:
    kind = kind_of(source)
    if records.is_json(source):
        return _as_records
    if suffix == ".parquet":
        return _as_parquet
    if suffix in excel.SUFFIXES:
        is_xlsx = excel.is_workbook(source) and b"opendocument" not in source.head[:200]
        own = ".xlsm" if is_xlsx and source.suffix == ".xlsm" else ".xlsx"
        if suffix != own:
            raise GritnerError(
                f"This table can be written as {own}, .csv, .tsv or .parquet, not as {suffix}."
            )
        return _in_own_workbook if is_xlsx else _as_workbook
    is_other_separator = {suffix, source.suffix} == {".csv", ".tsv"}
    return _in_own_dialect if kind is delimited.tables and not is_other_separator else _as_delimited


def written_back(source: Source, output: Path | None, adds_columns: bool) -> Format:
    """The format that writes this table again. The output's name may ask for another kind of table."""
    source.keeps_copy = True
    is_text = kind_of(source) is delimited.tables  # A pipe is copied by this.
    suffix = suffix_of(output or "") or (source.suffix if is_text else ".csv")
    writer = _writer(source, suffix)

    def write(documents: Iterable[Document], notes: Notes) -> Iterator[str | bytes]:
        job = _Job(source.again(), _Matcher(documents), adds_columns, suffix, notes)
        yield from writer(job)
        job.documents.finish()

    return Format("table", (suffix,), write=write)
