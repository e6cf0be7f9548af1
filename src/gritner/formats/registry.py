"""Every format, and how a file's format is found. To add one, write its module and list it here."""

from collections.abc import Iterable

from gritner.errors import GritnerError
from gritner.formats import columns, jsonl, records, terminal, text
from gritner.formats.annotation import hipe
from gritner.formats.base import Format
from gritner.formats.source import Source

# The first format that recognises a file's content reads it. The last with an output's suffix writes it.
FORMATS = (
    jsonl.FORMAT,
    jsonl.ARRAY_FORMAT,
    hipe.FORMAT,
    columns.FORMAT,
    text.FORMAT,
    terminal.FORMAT,
)
READABLE = tuple(format for format in FORMATS if format.read)
WRITABLE = tuple(format for format in FORMATS if format.write or format.write_files)
READABLE_SUFFIXES = frozenset(suffix for format in READABLE for suffix in format.suffixes)


def named(name: str, formats: Iterable[Format], option: str) -> Format:
    by_name = {format.name: format for format in formats}
    if name.lower() not in by_name:
        raise GritnerError(f"{option} cannot be {name!r}; choose one of {', '.join(sorted(by_name))}")
    return by_name[name.lower()]


def with_suffix(suffix: str, formats: Iterable[Format]) -> Format | None:
    """The last is the most general, as formats with a mark of their own are listed first."""
    return next((format for format in reversed(list(formats)) if suffix in format.suffixes), None)


def format_of(source: Source) -> Format:
    if source.options.from_:
        return named(source.options.from_, READABLE, "--from")
    by_suffix = with_suffix(source.suffix, READABLE)
    if source.options.lines and (by_suffix is text.FORMAT or source.is_pipe):
        return text.FORMAT
    for format in READABLE:
        if format.recognizes and format.recognizes(source):
            return format
    if records.is_json(source):
        return jsonl.FORMAT
    return by_suffix or text.FORMAT
