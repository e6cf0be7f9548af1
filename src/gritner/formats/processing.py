"""The frame that commands on files share: read, transform, write."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from gritner.document import Document
from gritner.errors import GritnerError, InputError
from gritner.formats.annotation import huggingface
from gritner.formats.base import Format
from gritner.formats.choosing import output_format
from gritner.formats.options import Inputs, ReadOptions, WriteOptions
from gritner.formats.protection import Guard
from gritner.formats.reading import find_sources, read_sources
from gritner.formats.source import BadRecord, Source, Unread
from gritner.formats.writing import output_path, write_documents
from gritner.progress import log
from gritner.storage import StrPath

Transform = Callable[[Iterable[Document]], Iterable[Document]]

MAX_NAMED_RECORDS = 1000


def _paths_among(inputs: Iterable[object]) -> list[StrPath]:
    names = [one for side in inputs for one in (side if isinstance(side, list | tuple) else [side])]
    return [name for name in names if isinstance(name, str | os.PathLike)]


def check_apart(output: StrPath | None, *inputs: object) -> None:
    """Refuse an output that is one of the files among these inputs, which may also be lists or documents."""
    paths, path = _paths_among(inputs), output_path(output)
    if paths and path and Guard(path, inputs=find_sources(paths, ReadOptions())).is_input(path):
        raise InputError(path, "this is also an input, and would be overwritten; choose another output")


def check_output(output: StrPath | None, writing: WriteOptions) -> None:
    """Before long work: refuse a file that may hold a person's work."""
    if path := output_path(output):
        guard = Guard(path, writing.overwrite)
        if not guard.may_replace(path):
            raise guard.refusal(path)


def write(
    documents: Iterable[Document],
    output: StrPath | None,
    writing: WriteOptions,
    more_formats: Sequence[Format] = (),
) -> None:
    path = output_path(output)
    format = output_format(path, writing.to, "jsonl", [], more_formats)
    write_documents(documents, path, format, Guard(path, writing.overwrite))


class _Skipped:
    """What a run passed over. It is named once something has been read, or else one error says it all."""

    def __init__(self, files: int, is_allowed: bool) -> None:
        self._files, self._is_allowed = files, is_allowed
        self._errors: list[InputError] = []
        self._named = self._records = 0

    def add(self, error: InputError) -> None:
        is_record = isinstance(error, BadRecord)
        if not self._is_allowed or (self._files == 1 and not is_record):
            raise error
        self._records += is_record
        if not is_record or self._records <= MAX_NAMED_RECORDS:
            self._errors.append(error.with_traceback(None))

    def _name_new(self) -> None:
        for error in self._errors[self._named :]:
            is_rest = error.line and not isinstance(error, BadRecord)
            log.warning("Skipped%s %s", " the rest of" if is_rest else "", error)
        self._named = len(self._errors)

    def around(self, documents: Iterable[Document]) -> Iterator[Document]:
        has_read = False
        for document in documents:
            has_read = True
            self._name_new()
            yield document
        if self._errors and not has_read and self._files == 1:
            raise self._errors[0]
        self._name_new()
        if self._errors and not has_read:
            raise GritnerError(f"None of the {self._files} files could be read.")

    def finish(self) -> None:
        files = [str(error.path) for error in self._errors if not isinstance(error, BadRecord)]
        parts = []
        if files:
            names = ", ".join(files[:5]) + (", ..." if files[5:] else "")
            parts.append(f"{len(files)} of {self._files} files ({names})")
        if self._records:
            first = next(error for error in self._errors if isinstance(error, BadRecord))
            parts.append(f"{self._records:,} bad record{'s, first' if self._records > 1 else ''} ({first})")
        if parts:
            raise GritnerError(f"Skipped {' and '.join(parts)}. The rest were written.")


def _is_earlier_result(source: Source, output: Path | None) -> bool:
    """Whether a list or a report that lies in the folder which it was made from is being made again."""
    if (
        source.is_in_folder
        and output
        and output.name == Path(source.name).name
        and output.is_file()
        and output.samefile(source.name)
    ):
        try:
            next(read_sources([source.again()]), None)
        except InputError as error:
            return isinstance(error, Unread)
    return False


def process(
    inputs: Inputs,
    output: StrPath | None,
    transform: Transform,
    reading: ReadOptions,
    writing: WriteOptions,
    default_to: str = "jsonl",
    *,
    more_formats: Sequence[Format] = (),
) -> None:
    """Read, transform lazily, and write. `transform` is first called after the arguments have been checked.

    `default_to` is the format when neither the options nor the output's name give one. `more_formats`
    are writers from higher packages. A bad record, or one bad file of several, is named and skipped, and
    GritnerError is raised once the rest are written.
    """
    sources = find_sources(inputs, reading, keep_pages=(writing.to or "").lower() in ("alto", "page"))
    path = output_path(output)
    sources = [source for source in sources if not _is_earlier_result(source, path)] or sources
    guard = Guard(path, writing.overwrite, sources)
    if path and guard.is_input(path):
        guard.may_replace(path)
    format = output_format(path, writing.to, default_to, sources, more_formats)
    if format is huggingface.FORMAT:
        format = huggingface.format_with(reading.label_list)
    skipped = _Skipped(len(sources), is_allowed=not guard.is_input(path))  # Else the only copy would go.
    write_documents(transform(skipped.around(read_sources(sources, skipped.add))), path, format, guard)
    skipped.finish()
