"""Which format to write, from the options, the output's name and the inputs."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gritner.errors import GritnerError, InputError, option
from gritner.formats import columns, jsonl, records, registry, text, writing
from gritner.formats.base import Format
from gritner.formats.options import AS_INPUT
from gritner.formats.source import Source
from gritner.formats.streams import plain_name, suffix_of
from gritner.formats.tables import excel
from gritner.formats.tables.writing import written_back

_NAMED_BY_TWO_SUFFIXES = ("tei", "names", "all-names", "annotations")  # As in edition.tei.xml.


def _first_format(sources: Iterable[Source]) -> Format:
    for source in sources:
        with suppress(InputError):  # Reading will report it.
            return registry.format_of(source)
    return text.FORMAT


def _inferred(
    output: Path | None, default_to: str, sources: Sequence[Source], formats: Sequence[Format]
) -> Format:
    suffix = suffix_of(output) if output and not output.is_dir() else ""
    if not suffix and default_to == "jsonl":
        return registry.named("terminal" if not output and sys.stdout.isatty() else "jsonl", formats, "to")
    if not suffix and default_to != AS_INPUT:
        return registry.named(default_to, formats, "to")
    own = _first_format(sources)
    if not suffix:
        return own if own.write else text.FORMAT
    if output and (inner := suffix_of(plain_name(output).stem)[1:]) in _NAMED_BY_TWO_SUFFIXES:
        return registry.named(inner, formats, "to")
    if default_to == AS_INPUT and own in registry.MARKED_UP and suffix in own.suffixes:
        raise GritnerError(
            f"{output}: only the text is written, so this would lose the input's markup. Use .txt or .jsonl."
        )
    if suffix in own.suffixes and (own.write if default_to == AS_INPUT else own.annotates_source):
        return own
    format = registry.with_suffix(suffix, (format for format in formats if not format.annotates_source))
    if format is None:
        suffixes = " ".join(sorted({suffix for format in formats for suffix in format.suffixes}))
        raise GritnerError(
            f"{output}: no format ends in {suffix}. Use one of {suffixes}, or pass {option('to')}."
        )
    if format is text.FORMAT and own is columns.FORMAT:
        return own
    if format is text.FORMAT and default_to == "jsonl" and sources:
        raise GritnerError(f"{output}: plain text cannot hold entities. Use .jsonl, .csv, .conll or .html.")
    return format


def _asks_for_table(output: Path | None, to: str | None, default_to: str, sources: Sequence[Source]) -> bool:
    """Whether the input, a table, is to be written back. Of a tagger, a plain .csv asks for its mentions."""
    suffix = suffix_of(output) if output and not output.is_dir() else ""
    if to:
        return to.lower() == "table"
    if suffix in (".parquet", *excel.SUFFIXES) or (output and suffix_of(plain_name(output).stem) == ".table"):
        return True
    if default_to != AS_INPUT and suffix != ".tsv":
        return False
    own = _first_format(sources)
    if (
        own in (jsonl.FORMAT, jsonl.ARRAY_FORMAT)
        and len(sources) == 1
        and suffix in ("", ".json", ".jsonl", ".ndjson")
    ):
        return not sources[0].options.from_ and records.text_key(sources[0]) is not None
    if len(sources) > 1 and not suffix:
        return False
    return own in registry.TABLES and suffix in ("", ".csv", ".tsv", ".tab", ".psv", sources[0].suffix)


def _table_format(output: Path | None, default_to: str, sources: Sequence[Source]) -> Format:
    own = registry.format_of(sources[0]) if len(sources) == 1 else None
    is_records = own in (jsonl.FORMAT, jsonl.ARRAY_FORMAT) and default_to == AS_INPUT
    if own not in registry.TABLES and not (
        is_records and suffix_of(output or "") in ("", ".json", ".jsonl", ".ndjson")
    ):
        raise GritnerError(
            "A table is written back only if it is the one input. "
            "Write to .jsonl, or to .csv for a list of mentions."
        )
    return written_back(sources[0], output, adds_columns=default_to != AS_INPUT)


def output_format(
    output: Path | None,
    to: str | None,
    default_to: str,
    sources: Sequence[Source],
    more_formats: Sequence[Format] = (),
) -> Format:
    """The format to write, once it is clear that it can be written there."""
    formats = (*more_formats, *registry.WRITABLE)
    if _asks_for_table(output, to, default_to, sources):
        format = _table_format(output, default_to, sources)
    else:
        format = registry.named(to, formats, "to") if to else _inferred(output, default_to, sources, formats)
    if format.annotates_source and sources and _first_format(sources).name not in (format.name, "jsonl"):
        raise GritnerError(f"Entities can be written as {format.name} only into {format.name} input.")
    if format.write_files and (output is None or writing.is_one_file(output, format)):
        if len(sources) > 1:
            raise writing.too_many_documents(format)
    elif output and format.write_files and output.is_file():
        raise InputError(output, f"this is a file; name a folder, or a file ending in {format.suffixes[0]}")
    elif output and format.write and output.is_dir():
        raise InputError(output, f"this is a folder, but {format.name} output is one file; name a file")
    return format
