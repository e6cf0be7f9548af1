"""Every format, and how a file's format is found. To add one, write its module and list it here."""

import mimetypes
import re
from collections.abc import Iterable

from gritner.errors import GritnerError, option
from gritner.formats import columns, jsonl, records, spreadsheet, terminal, text
from gritner.formats.annotation import (
    brat,
    docbin,
    doccano,
    hipe,
    huggingface,
    label_studio,
    llm,
    prodigy,
    uner,
)
from gritner.formats.base import Format
from gritner.formats.documents import html, mail, markdown, tei, treebank, word
from gritner.formats.encoding import media_type
from gritner.formats.pages import alto, hocr, images, mets, page, pdf, tsv
from gritner.formats.source import Source
from gritner.formats.tables import reading as tables

# The first format that recognises a file's content reads it. The last with an output's suffix writes it.
FORMATS = (
    images.FORMAT,
    pdf.FORMAT,
    word.FORMAT,
    tables.EXCEL,
    tables.PARQUET,
    mets.FORMAT,
    tei.FORMAT,
    alto.FORMAT,
    page.FORMAT,
    hocr.FORMAT,
    html.FORMAT,
    mail.MBOX,
    mail.EML,
    label_studio.FORMAT,
    huggingface.FORMAT,
    prodigy.FORMAT,
    doccano.FORMAT,
    llm.FORMAT,
    jsonl.FORMAT,
    jsonl.ARRAY_FORMAT,
    brat.FORMAT,
    docbin.FORMAT,
    uner.FORMAT,
    tsv.FORMAT,
    hipe.FORMAT,
    columns.FORMAT,
    treebank.FORMAT,
    tables.FORMAT,
    spreadsheet.FORMAT,
    text.FORMAT,
    markdown.FORMAT,
    terminal.FORMAT,
)
READABLE = tuple(format for format in FORMATS if format.read)
WRITABLE = tuple(format for format in FORMATS if format.write or format.write_files)
TABLES = (tables.FORMAT, tables.EXCEL, tables.PARQUET)
MARKED_UP = (word.FORMAT, html.FORMAT, markdown.FORMAT, tei.FORMAT, mail.EML, mail.MBOX, treebank.FORMAT)
OCR_OUTPUTS = (alto.FORMAT, page.FORMAT, hocr.FORMAT, tsv.FORMAT)
READABLE_SUFFIXES = frozenset(suffix for format in READABLE for suffix in format.suffixes)
_PAGE_LANGUAGES = {b"{\\rtf": "application/rtf", b"%!PS": "application/postscript"}  # Text, but not prose.


def named(name: str, formats: Iterable[Format], setting: str) -> Format:
    by_name = {format.name: format for format in formats}
    if name.lower() not in by_name:
        raise GritnerError(
            f"{option(setting)} cannot be {name!r}; choose one of {', '.join(sorted(by_name))}"
        )
    return by_name[name.lower()]


def reader_named(name: str) -> Format:
    return tables.FORMAT if name.lower() in ("csv", "tsv") else named(name, READABLE, "from_")


def with_suffix(suffix: str, formats: Iterable[Format]) -> Format | None:
    """The last is the most general, as formats with a mark of their own are listed first."""
    return next((format for format in reversed(list(formats)) if suffix in format.suffixes), None)


def _refuse_unless_text(source: Source) -> None:
    described = next((kind for start, kind in _PAGE_LANGUAGES.items() if source.head.startswith(start)), None)
    if source.encoding is None or described:
        kind = described or media_type(source.head) or mimetypes.guess_type(source.name)[0]
        what = f"a file of the type {kind}" if kind and not kind.startswith("text/") else "binary data"
        advice = (
            "unpack it"
            if re.search("zip|tar|7z|rar|xz|zstd", kind or "")
            else "save its text as PDF or plain text"
        )
        raise source.unread(f"this is {what}, which gritner does not read; {advice}")


def format_of(source: Source) -> Format:
    if source.options.from_:
        return reader_named(source.options.from_)
    by_suffix = with_suffix(source.suffix, READABLE)
    if source.options.lines and (source.suffix in text.FORMAT.suffixes or source.is_pipe):
        return text.FORMAT
    if by_suffix and by_suffix is not text.FORMAT and not by_suffix.recognizes:
        return by_suffix
    has_column = source.options.column is not None
    if records.is_json(source) and (has_column or jsonl.is_ours(source)):  # Other keys may mislead.
        return jsonl.ARRAY_FORMAT if by_suffix is jsonl.ARRAY_FORMAT else jsonl.FORMAT
    is_named_text = by_suffix in (text.FORMAT, None) and not source.is_in_folder
    if has_column and source.encoding and (source.suffix in (".csv", ".tsv") or is_named_text):
        return tables.FORMAT
    for format in READABLE:
        if format.recognizes and format.recognizes(source):
            return format
    if records.is_json(source):
        return jsonl.FORMAT
    if by_suffix in (None, text.FORMAT, columns.FORMAT, tables.FORMAT):
        _refuse_unless_text(source)
    return by_suffix or text.FORMAT
