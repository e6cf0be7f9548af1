"""Reading, writing and converting files."""

import os
from collections.abc import Iterable, Sequence

from gritner.document import Document
from gritner.formats import processing, text
from gritner.formats.options import AS_INPUT, Inputs, ReadOptions, WriteOptions
from gritner.formats.processing import Transform, check_apart
from gritner.formats.reading import read
from gritner.formats.streams import suffix_of
from gritner.report import entities as report
from gritner.storage import StrPath

__all__ = ["AS_INPUT", "check_apart", "convert", "process", "read", "write"]

LabelledInputs = Inputs | Document | Iterable[Document]

MORE_FORMATS = (report.FORMAT,)


def documents_in(
    inputs: LabelledInputs, from_: str | None = None, label_list: Sequence[str] | None = None
) -> Iterable[Document]:
    for one in [inputs] if isinstance(inputs, str | os.PathLike | Document) else inputs:
        yield from [one] if isinstance(one, Document) else read(one, from_=from_, label_list=label_list)


def write(
    documents: Iterable[Document] | Document,
    output: StrPath | None = None,
    *,
    to: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write documents to a file, a folder or standard output. `to` overrides the format in the name."""
    documents = [documents] if isinstance(documents, Document) else documents
    processing.write(documents, output, WriteOptions(to, overwrite), MORE_FORMATS)


def process(
    inputs: Inputs,
    output: StrPath | None,
    transform: Transform,
    *,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
    language: str = "en",
    label_list: Sequence[str] | None = None,
    ignore_labels: bool = False,
    default_to: str = "jsonl",
) -> None:
    reading = ReadOptions(
        from_=from_, lines=lines, language=language, label_list=label_list, ignore_labels=ignore_labels
    )
    processing.process(
        inputs, output, transform, reading, WriteOptions(to), default_to, more_formats=MORE_FORMATS
    )


def convert(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
    language: str = "en",
    label_list: Sequence[str] | None = None,
) -> None:
    """Write the same documents and entities in another format."""
    if to is None and output is not None and suffix_of(output) in text.FORMAT.suffixes:
        to = text.FORMAT.name
    process(inputs, output, iter, from_=from_, to=to, lines=lines, language=language, label_list=label_list)
