"""Reading, writing and converting files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from gritner.api.arguments import DecisionsPath, Inputs, Output
from gritner.document import Document
from gritner.errors import InputError
from gritner.formats.options import ReadOptions, WriteOptions
from gritner.options import with_settings

if TYPE_CHECKING:
    from gritner.formats.base import Format


@with_settings
def read(
    inputs: Inputs,
    *,
    ignore_labels: bool = False,
    on_error: Callable[[InputError], None] | None = None,
    reading: ReadOptions,
) -> Iterator[Document]:
    """The documents in files, folders or standard input (`-`), lazily and in order.

    A file or record that cannot be read raises InputError, or is handed to `on_error` and skipped.
    """
    from gritner.formats.reading import find_sources, read_sources

    return read_sources(find_sources(inputs, replace(reading, ignore_labels=ignore_labels)), on_error)


def _more_formats() -> list["Format"]:
    """Those that packages above `formats` write."""
    from gritner.linking import exports
    from gritner.report import entities

    return [*exports.FORMATS, entities.FORMAT]


@with_settings
def write(documents: Iterable[Document] | Document, output: Output = None, *, writing: WriteOptions) -> None:
    """Write documents to a file, a folder or standard output."""
    from gritner.formats import processing

    processing.write(
        [documents] if isinstance(documents, Document) else documents, output, writing, _more_formats()
    )


def process(
    inputs: Inputs,
    output: Output,
    transform: Callable[[Iterable[Document]], Iterable[Document]],
    reading: ReadOptions,
    writing: WriteOptions,
    default_to: str = "jsonl",
    also_read: Iterable[object] = (),
) -> None:
    """The frame of `formats.processing`, with the register and the HTML report among its formats."""
    from gritner.formats import processing

    processing.check_apart(output, *also_read)
    processing.process(inputs, output, transform, reading, writing, default_to, more_formats=_more_formats())


@with_settings
def convert(
    inputs: Inputs,
    output: Output = None,
    *,
    decisions: DecisionsPath = None,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Write the same text and entities in another format."""
    from gritner.formats import streams, text

    if writing.to is None and streams.suffix_of(output or "") in text.FORMAT.suffixes:
        writing = replace(writing, to=text.FORMAT.name)
    if decisions is None:
        return process(inputs, output, iter, reading, writing)
    from gritner.decisions import Decisions

    process(inputs, output, Decisions.read(decisions).applied, reading, writing, also_read=[decisions])
