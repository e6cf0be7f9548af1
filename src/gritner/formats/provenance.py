"""Where a document came from. The keys are in `Document.meta`, so every format with fields keeps them."""

import re

from gritner.document import Document
from gritner.formats.fields import Record, beside
from gritner.formats.source import Source

FILE, SHEET, ROW, COLUMN = "source_file", "source_sheet", "source_row", "source_column"
DOCSTART = "docstart"  # The document began with a mark, in a file of columns.
HIPE_COMMENTS = "hipe_comments"  # Its lines of metadata, without their #.

_FILE_AND_PART = re.compile(r"(.+\.[A-Za-z]\w{1,6})(?:#[^#]*)?")


def own_fields(document: Document) -> Record:
    """Without what only serves to write a format again."""
    return {key: value for key, value in document.meta.items() if key not in (DOCSTART, HIPE_COMMENTS)}


def file_of(document: Document) -> str | None:
    """The file that the text was first read from, even if it has been through JSONL since."""
    if isinstance(document.meta.get(FILE), str):
        return str(document.meta[FILE])
    name = str(document.id)
    if document.pages or (document.source and name.startswith(document.source)):
        return document.source
    match = _FILE_AND_PART.fullmatch(name)
    return match[1] if match else document.source


def name_of(document: Document) -> str:
    """For people. A row's own identifier, such as 7, does not say which table it is from."""
    name, file = str(document.id), document.meta.get(FILE)
    return f"{file}#{name}" if isinstance(file, str) and not name.startswith(file) else name


def with_row(fields: Record, source: Source, column: str, row: int, sheet: str | None = None) -> Record:
    """A row's own fields, and its place."""
    place = {FILE: source.name, **({SHEET: sheet} if sheet else {}), ROW: row, COLUMN: column}
    return beside(place, fields)
