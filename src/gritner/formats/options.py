"""The settings of reading and writing. The command line imports this, so it stays light."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from gritner.document import Document
from gritner.options import Help
from gritner.storage import StrPath

Inputs = StrPath | Iterable[StrPath]
LabelledInputs = Inputs | Document | Iterable[Document]

AS_INPUT = "input"  # As a default format: the input's own if it can be written, else plain text.


@dataclass(frozen=True)
class ReadOptions:
    from_: Annotated[str | None, Help("The input's format, if its name and content mislead.", "FORMAT")] = (
        None
    )
    lines: Annotated[bool, Help("Take each line of plain text as a document.")] = False
    language: Annotated[
        str | None, Help("The text's language: en, de, ... Default: detected in a scan, else en.", "CODE")
    ] = None
    label_list: Annotated[
        Sequence[str] | None, Help("The names of integer tags, in order.", "O,B-PER,...")
    ] = None
    column: Annotated[
        str | None, Help("The column of a table, or key of a record, that holds the text.", "NAME")
    ] = None
    list_skipped: Annotated[bool, Help("Name every file of a folder that is not read, and say why.")] = False
    ignore_labels: bool = False  # For commands that bring labels of their own.


@dataclass(frozen=True)
class WriteOptions:
    to: Annotated[
        str | None,
        Help(
            "The output's format: jsonl, json, conll, text, csv, table, names, all-names, html, tei, "
            "geojson, annotations, alto, page, brat, doccano, prodigy, label-studio, hf, uner, hipe, spacy "
            "or terminal.",
            "FORMAT",
        ),
    ] = None
    overwrite: Annotated[bool, Help("Replace a file even if it may hold a person's work.")] = False
