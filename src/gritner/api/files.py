"""Reading, writing and converting files, and the frame that commands on files share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gritner.document import Document
from gritner.errors import GritnerError, InputError
from gritner.formats import Inputs, columns, read, registry, text, writing
from gritner.formats.annotation import huggingface
from gritner.formats.base import Format
from gritner.formats.reading import find_sources, read_sources
from gritner.formats.source import ReadOptions, Source
from gritner.formats.streams import plain_name, suffix_of
from gritner.progress import log
from gritner.report import entities as report
from gritner.storage import StrPath

__all__ = ["convert", "process", "read", "write"]

LabelledInputs = Inputs | Document | Iterable[Document]
Transform = Callable[[Iterable[Document]], Iterable[Document]]

AS_INPUT = "input"  # As `default_to`: the input's own format if it can be written, else plain text.
_WRITABLE = (*registry.WRITABLE, report.FORMAT)


def documents_in(
    inputs: LabelledInputs, from_: str | None = None, label_list: Sequence[str] | None = None
) -> Iterable[Document]:
    for one in [inputs] if isinstance(inputs, str | os.PathLike | Document) else inputs:
        yield from [one] if isinstance(one, Document) else read(one, from_=from_, label_list=label_list)


def check_apart(output: StrPath | None, *inputs: object) -> None:
    """Refuse an output that is one of the files among these inputs."""
    names = [one for side in inputs for one in (side if isinstance(side, list | tuple) else [side])]
    paths = [name for name in names if isinstance(name, str | os.PathLike)]
    if paths and (path := writing.output_path(output)):
        writing.refuse_overwriting(path, _file_ids(find_sources(paths, ReadOptions())))


def _file_ids(sources: Iterable[Source]) -> set[writing.FileId]:
    return {writing.file_id(Path(source.name)) for source in sources if not source.is_pipe}


def _first_format(sources: Iterable[Source]) -> Format:
    for source in sources:
        with suppress(InputError):  # Reading will report it.
            return registry.format_of(source)
    return text.FORMAT


def _inferred_format(output: Path | None, default_to: str, sources: Sequence[Source]) -> Format:
    suffix = suffix_of(output) if output and not output.is_dir() else ""
    if not suffix and default_to == "jsonl":
        return registry.named(
            "terminal" if not output and sys.stdout.isatty() else "jsonl", _WRITABLE, "--to"
        )
    if not suffix and default_to != AS_INPUT:
        return registry.named(default_to, _WRITABLE, "--to")
    own = _first_format(sources)
    if not suffix:
        return own if own.write else text.FORMAT
    if output and (inner := suffix_of(plain_name(output).stem)[1:]) in ("tei", "names"):
        return registry.named(inner, _WRITABLE, "--to")
    if suffix in own.suffixes and own.write and default_to == AS_INPUT:
        return own
    if own.annotates_source and suffix in own.suffixes and default_to != AS_INPUT:
        return own
    format = registry.with_suffix(suffix, (format for format in _WRITABLE if not format.annotates_source))
    if format is None:
        suffixes = " ".join(sorted({suffix for format in _WRITABLE for suffix in format.suffixes}))
        raise GritnerError(f"{output}: no format ends in {suffix}. Use one of {suffixes}, or pass --to.")
    if format is text.FORMAT and own is columns.FORMAT:
        return own
    if format is text.FORMAT and default_to == "jsonl" and sources:
        raise GritnerError(f"{output}: plain text cannot hold entities. Use .jsonl, .csv, .conll or .html.")
    return format


def _output_format(output: Path | None, to: str | None, default_to: str, sources: Sequence[Source]) -> Format:
    """The format to write, once it is clear that it can be written there."""
    format = registry.named(to, _WRITABLE, "--to") if to else _inferred_format(output, default_to, sources)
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


def write(
    documents: Iterable[Document] | Document, output: StrPath | None = None, *, to: str | None = None
) -> None:
    """Write documents to a file, a folder or standard output. `to` overrides the format in the name."""
    path = writing.output_path(output)
    format = _output_format(path, to, "jsonl", [])
    writing.write_documents([documents] if isinstance(documents, Document) else documents, path, format)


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
    """Read, transform lazily, and write. `transform` is first called after the arguments have been checked.

    `default_to` is the format when neither `to` nor the output's name gives one: a format's name, or
    "input" for the input's own. Of several files, one that cannot be read is named and skipped, and
    GritnerError is raised once the rest are written.
    """
    sources = find_sources(inputs, ReadOptions(from_, lines, language, label_list, ignore_labels))
    path = writing.output_path(output)
    protected = _file_ids(sources)
    if path:
        writing.refuse_overwriting(path, protected)
    format = _output_format(path, to, default_to, sources)
    if format is huggingface.FORMAT:
        format = huggingface.format_with(label_list)
    skipped: list[InputError] = []

    def skip(error: InputError) -> None:
        skipped.append(error)
        log.warning("Skipped%s %s", " the rest of" if error.line else "", error)

    def documents() -> Iterator[Document]:
        yield from read_sources(sources, skip if len(sources) > 1 else None)
        if len(skipped) == len(sources):
            raise GritnerError(f"None of the {len(sources)} files could be read.")

    writing.write_documents(transform(documents()), path, format, protected)
    if skipped:
        names = ", ".join(str(error.path) for error in skipped[:5]) + (", ..." if len(skipped) > 5 else "")
        raise GritnerError(
            f"Skipped {len(skipped)} of {len(sources)} files ({names}). The rest were written."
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
