"""From documents to standard output, a file or a folder: whole or not at all."""

import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import IO

from gritner.document import Document
from gritner.errors import GritnerError, InputError
from gritner.formats.base import Format, Notes
from gritner.formats.source import STDIN
from gritner.formats.streams import COMPRESSORS, plain_name, suffix_of
from gritner.formats.terminal import printable
from gritner.storage import StrPath, replacing

FileId = tuple[int, int]


def file_id(path: Path) -> FileId:
    """The same for every name and link of one file."""
    status = path.stat()
    return status.st_dev, status.st_ino


def refuse_overwriting(path: Path, inputs: Collection[FileId]) -> None:
    if path.is_file() and file_id(path) in inputs:
        raise InputError(path, "this is also an input, and would be overwritten; choose another output")


def is_one_file(output: Path, format: Format) -> bool:
    """Whether a format that gives each document its own files was asked for just one."""
    return not output.is_dir() and suffix_of(output) in format.suffixes


def too_many_documents(format: Format) -> GritnerError:
    return GritnerError(
        f"A {format.name} file holds one document, and there are several. "
        f"Name a folder instead: -o FOLDER --to {format.name}"
    )


def _send(chunks: Iterable[str | bytes], stream: IO[bytes], *, is_live: bool = False) -> None:
    is_terminal = is_live and stream.isatty()
    for chunk in chunks:
        if isinstance(chunk, str):
            chunk = (printable(chunk) if is_terminal else chunk).encode(errors="backslashreplace")
        stream.write(chunk)
        if is_live:
            stream.flush()


def output_path(output: StrPath | None) -> Path | None:
    """None for standard output."""
    return None if output is None or os.fspath(output) == STDIN else Path(output)


def write_stream(chunks: Iterable[str | bytes], target: StrPath | None) -> None:
    output = output_path(target)
    if output is None and not hasattr(sys.stdout, "buffer"):  # As in a notebook.
        sys.stdout.writelines(chunk if isinstance(chunk, str) else chunk.decode() for chunk in chunks)
    elif output is None:
        sys.stdout.flush()
        _send(chunks, sys.stdout.buffer, is_live=True)
    elif output.exists() and not output.is_file():  # A device or a named pipe must stay one.
        with output.open("wb") as stream:
            _send(chunks, stream, is_live=True)
    else:
        compressor = COMPRESSORS.get(output.suffix.lower())
        with (
            replacing(output, tidy=True) as draft,
            compressor.open(draft, "wb") if compressor else draft.open("wb") as file,
        ):
            _send(chunks, file)


def _only_files(files: Iterator[tuple[Document, dict[str, bytes]]], format: Format) -> dict[str, bytes]:
    first = next(files, None)
    if first is None:
        raise GritnerError(f"There is no document to write, and a {format.name} file needs one.")
    if next(files, None):
        raise too_many_documents(format)
    return first[1]


def _write_one(contents: dict[str, bytes], output: Path | None, format: Format) -> None:
    content = contents.pop(format.suffixes[0])
    if output is None and contents:
        raise GritnerError(f"{format.name} needs more than one file, so name an output with -o.")
    with ExitStack() as stack:
        for suffix, companion in contents.items():
            path = plain_name(output or "").with_suffix(suffix)
            if not path.exists():
                stack.enter_context(replacing(path)).write_bytes(companion)
            elif path.read_bytes().removeprefix(b"\xef\xbb\xbf") != companion:
                raise InputError(path, "it holds other text, and would be overwritten; choose another output")
        write_stream([content], output)


def _stem(document: Document, taken: set[str]) -> str:
    """A file name from the document's id, which is safe on any system and not yet taken."""
    name, _, part = str("document" if document.id is None else document.id).partition("#")
    if document.source == name:
        name = plain_name(name).stem
    stem = re.sub(r"[^\w.-]+", "-", f"{name} {part}").strip(".-")[:60] or "document"
    options = (stem if number == 0 else f"{stem}-{len(taken) + number}" for number in count())
    stem = next(option for option in options if option.lower() not in taken)
    taken.add(stem.lower())
    return stem


def _write_folder(
    files: Iterable[tuple[Document, dict[str, bytes]]], folder: Path, inputs: Collection[FileId]
) -> None:
    """Files that the folder already has stay, unless one of the new ones has the same name."""
    taken: set[str] = set()
    existed = folder.exists()
    staging = (
        tempfile.TemporaryDirectory(".partial", ".", folder) if existed else replacing(folder, tidy=True)
    )
    with staging as name:
        draft = Path(name)
        draft.mkdir(exist_ok=True)
        for document, contents in files:
            stem = _stem(document, taken)
            for suffix, content in contents.items():
                refuse_overwriting(folder / (stem + suffix), inputs)
                (draft / (stem + suffix)).write_bytes(content)
        for path in list(draft.iterdir()) if existed else ():
            path.replace(folder / path.name)


def write_documents(
    documents: Iterable[Document], output: Path | None, format: Format, inputs: Collection[FileId] = ()
) -> None:
    notes = Notes()
    if format.write_files:
        files = ((document, format.write_files(document, notes)) for document in documents)
        if output is None or is_one_file(output, format):
            _write_one(_only_files(files, format), output, format)
        else:
            _write_folder(files, output, inputs)
    else:
        assert format.write is not None
        write_stream(format.write(documents, notes), output)
    notes.report(output or "standard output")
