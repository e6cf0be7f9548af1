"""From documents to standard output, a file or a folder: whole or not at all."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import IO

from gritner.document import OTHER_KEYS, Document
from gritner.errors import GritnerError, option
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.protection import Guard
from gritner.formats.provenance import own_fields
from gritner.formats.source import STDIN, Source
from gritner.formats.streams import COMPRESSORS, plain_name, suffix_of
from gritner.formats.terminal import printable
from gritner.storage import StrPath, replacing

Files = tuple[Document, dict[str, bytes]]  # A document, and its files by suffix.


def is_one_file(output: Path, format: Format) -> bool:
    """Whether a format that gives each document its own files was asked for just one."""
    return not output.is_dir() and suffix_of(output) in format.suffixes


def too_many_documents(format: Format) -> GritnerError:
    return GritnerError(
        f"A {format.name} file holds one document, and there are several. "
        f"Name a folder as the output, with {option('to', format.name)}"
    )


def _encoded(chunks: Iterable[str | bytes], is_terminal: bool = False) -> Iterator[bytes]:
    for chunk in chunks:
        if isinstance(chunk, str):
            chunk = (printable(chunk) if is_terminal else chunk).encode(errors="backslashreplace")
        yield chunk


def _send(chunks: Iterable[str | bytes], stream: IO[bytes]) -> None:
    for chunk in _encoded(chunks, stream.isatty()):
        stream.write(chunk)
        stream.flush()


def output_path(output: StrPath | None) -> Path | None:
    """None for standard output."""
    return None if output is None or os.fspath(output) == STDIN else Path(output)


def write_stream(chunks: Iterable[str | bytes], target: StrPath | None, overwrite: bool = False) -> None:
    """To a file or standard output. Without `overwrite`, a file that may hold a person's work is refused."""
    output = output_path(target)
    _write_stream(chunks, output, Guard(output, overwrite))


def _write_stream(
    chunks: Iterable[str | bytes],
    output: Path | None,
    guard: Guard,
    origin: str = "",
    is_disposable: Callable[[Source], bool] | None = None,
) -> None:
    if output is None and not hasattr(sys.stdout, "buffer"):  # As in a notebook.
        sys.stdout.writelines(chunk if isinstance(chunk, str) else chunk.decode() for chunk in chunks)
    elif output is None:
        sys.stdout.flush()
        _send(chunks, sys.stdout.buffer)
    elif output.exists() and not output.is_file():  # A device or a named pipe must stay one.
        with output.open("wb") as stream:
            _send(chunks, stream)
    else:
        compressor, content = COMPRESSORS.get(output.suffix.lower()), _encoded(chunks)
        if not guard.may_replace(output, origin, is_disposable):
            content = guard.only_if_same(content, output)
        with replacing(output, tidy=True) as draft:
            with compressor.open(draft, "wb") if compressor else draft.open("wb") as file:
                file.writelines(content)
            guard.may_replace(output, origin)  # It may have been edited during a long run.
        guard.remember({output: origin})


def _origin(document: Document) -> str:
    """What a document's own files were made from. A tagger's spans do not take the place of given ones."""
    source = str(Path(document.source).resolve()) if document.source else document.text
    has_given_labels = any(entity.confidence is None for entity in document.entities)
    return hashlib.sha256(ascii((source, has_given_labels)).encode()).hexdigest()[:16]


def _only_files(files: Iterator[Files], format: Format) -> Files:
    first = next(files, None)
    if first is None:
        raise GritnerError(f"There is no document to write, and a {format.name} file needs one.")
    if next(files, None):
        raise too_many_documents(format)
    return first


def _write_one(files: Files, output: Path | None, format: Format, guard: Guard) -> None:
    (document, contents), origins = files, {}
    content = contents.pop(format.suffixes[0])
    if output is None and contents:
        raise GritnerError(f"{format.name} needs more than one file, so name an output.")
    with ExitStack() as stack:
        for suffix, companion in contents.items():
            path = plain_name(output or "").with_suffix(suffix)
            if not (path.is_file() and path.read_bytes().removeprefix(b"\xef\xbb\xbf") == companion):
                origins[path] = _origin(document)
                guard.check(path, companion, origins[path])
                stack.enter_context(replacing(path)).write_bytes(companion)
        _write_stream([content], output, guard, _origin(document))
    if origins:
        guard.remember(origins)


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


def _write_folder(files: Iterable[Files], folder: Path, guard: Guard) -> None:
    """Files that the folder already has stay, but for those that an earlier run made from the same source."""
    origins: dict[Path, str] = {}
    taken: set[str] = set()
    existed = folder.exists()
    staging = (
        tempfile.TemporaryDirectory(".partial", ".", folder) if existed else replacing(folder, tidy=True)
    )
    with staging as name:
        draft = Path(name)
        draft.mkdir(exist_ok=True)
        for document, contents in files:
            stem, origin = _stem(document, taken), _origin(document)
            for suffix, content in contents.items():
                origins[path := folder / (stem + suffix)] = origin
                guard.check(path, content, origin)
                (draft / (stem + suffix)).write_bytes(content)
        for path in list(draft.iterdir()) if existed else ():
            path.replace(folder / path.name)
    guard.remember(origins)


def _counting_losses(documents: Iterable[Document], format: Format, notes: Notes) -> Iterator[Document]:
    for document in documents:
        if format.lacks_fields and own_fields(document):
            notes["documents written without their other fields, which this format cannot hold"] += 1
        for name in format.lacks:
            lost = sum(bool(getattr(entity, name)) for entity in document.entities)
            what = "other keys" if name == OTHER_KEYS else name
            notes[f"entities written without their {what}, which this format cannot hold"] += lost
        yield document


def write_documents(
    documents: Iterable[Document], output: Path | None, format: Format, guard: Guard | None = None
) -> None:
    notes, guard = Notes(), guard or Guard(output)
    documents = _counting_losses(documents, format, notes)
    if format.write_files:
        files = ((document, format.write_files(document, notes)) for document in documents)
        if output is None or is_one_file(output, format):
            _write_one(_only_files(files, format), output, format, guard)
        else:
            _write_folder(files, output, guard)
    else:
        assert format.write is not None
        _write_stream(format.write(documents, notes), output, guard, is_disposable=format.is_disposable)
    notes.report(output or "standard output")
