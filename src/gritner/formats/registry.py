"""Every format, and how a file's format is found. To add one, write its module and list it here."""

from collections.abc import Iterable

from gritner.errors import GritnerError, option
from gritner.formats import columns, jsonl, name_index, records, spreadsheet, tei, terminal, text
from gritner.formats.annotation import brat, docbin, doccano, hipe, huggingface, label_studio, prodigy, uner
from gritner.formats.base import Format
from gritner.formats.pages import alto, hocr, images, page, pdf, tsv
from gritner.formats.source import Source

# The first format that recognises a file's content reads it. The last with an output's suffix writes it.
FORMATS = (
    images.FORMAT,
    pdf.FORMAT,
    alto.FORMAT,
    page.FORMAT,
    hocr.FORMAT,
    tei.FORMAT,
    label_studio.FORMAT,
    huggingface.FORMAT,
    prodigy.FORMAT,
    doccano.FORMAT,
    jsonl.FORMAT,
    jsonl.ARRAY_FORMAT,
    brat.FORMAT,
    docbin.FORMAT,
    uner.FORMAT,
    tsv.FORMAT,
    hipe.FORMAT,
    columns.FORMAT,
    name_index.FORMAT,
    spreadsheet.FORMAT,
    text.FORMAT,
    terminal.FORMAT,
)
READABLE = tuple(format for format in FORMATS if format.read)
WRITABLE = tuple(format for format in FORMATS if format.write or format.write_files)
OCR_OUTPUTS = (alto.FORMAT, page.FORMAT, hocr.FORMAT, tsv.FORMAT)
READABLE_SUFFIXES = frozenset(suffix for format in READABLE for suffix in format.suffixes)


def named(name: str, formats: Iterable[Format], setting: str) -> Format:
    by_name = {format.name: format for format in formats}
    if name.lower() not in by_name:
        raise GritnerError(
            f"{option(setting)} cannot be {name!r}; choose one of {', '.join(sorted(by_name))}"
        )
    return by_name[name.lower()]


def with_suffix(suffix: str, formats: Iterable[Format]) -> Format | None:
    """The last is the most general, as formats with a mark of their own are listed first."""
    return next((format for format in reversed(list(formats)) if suffix in format.suffixes), None)


def format_of(source: Source) -> Format:
    if source.options.from_:
        return named(source.options.from_, READABLE, "from_")
    by_suffix = with_suffix(source.suffix, READABLE)
    if source.options.lines and (by_suffix is text.FORMAT or source.is_pipe):
        return text.FORMAT
    if by_suffix and by_suffix is not text.FORMAT and not by_suffix.recognizes:
        return by_suffix
    if records.is_json(source) and jsonl.is_ours(source):  # Its other fields may look like another tool's.
        return jsonl.ARRAY_FORMAT if by_suffix is jsonl.ARRAY_FORMAT else jsonl.FORMAT
    for format in READABLE:
        if format.recognizes and format.recognizes(source):
            return format
    if records.is_json(source):
        return jsonl.FORMAT
    return by_suffix or text.FORMAT
