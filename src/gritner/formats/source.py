"""One input, as a format's reader sees it."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from gritner.errors import InputError
from gritner.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_WHOLE_FILE_BYTES
from gritner.formats.notes import Notes
from gritner.formats.options import ReadOptions
from gritner.formats.streams import decoding, open_binary, plain_name, suffix_of

STDIN = "-"
HEAD_BYTES = 1 << 16


class BadRecord(InputError):
    """One record, row or sentence that cannot be read, in a file whose others may be."""


class Source:
    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options
        self.suffix = suffix_of(name)
        self.is_pipe = name == STDIN or not Path(name).is_file()
        self.notes = Notes()
        self.on_bad_record: Callable[[InputError], None] | None = None
        self.counts_utf16 = False  # What the offsets of its records have shown so far.
        self.json_sample: list[dict[str, Any]] | None = None  # Kept by `records.sample`.
        self._copy: IO[bytes] | None = None

    def __str__(self) -> str:
        return "standard input" if self.name == STDIN else self.name

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(str(self), problem, line)

    def skip(self, problem: str, line: int | None = None) -> None:
        """Report a bad record, after which the reader goes on. If nobody takes such reports, this raises."""
        error = BadRecord(str(self), problem, line)
        if self.on_bad_record is None:
            raise error
        self.on_bad_record(error)

    def identity(self, part: int | None = None) -> dict[str, Any]:
        """The `id` and `source` of the document that is this whole file, or one numbered part of it."""
        return {
            "id": self.name if part is None else f"{self.name}#{part}",
            "source": None if self.is_pipe else self.name,
        }

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self._copy:
            return open_binary(self._copy.name)
        return nullcontext(sys.stdin.buffer) if self.name == STDIN else open_binary(self.name)

    def path(self) -> Path:
        """A plain file with this content, for readers that seek. Pipes and archives are copied to one."""
        if not self._copy and (self.is_pipe or plain_name(self.name) != Path(self.name)):
            copy = tempfile.NamedTemporaryFile(prefix="gritner-")  # noqa: SIM115 (closed by `close`)
            with self.open() as stream:
                shutil.copyfileobj(stream, copy)
            copy.flush()
            self._copy = copy
        return Path(self._copy.name if self._copy else self.name)

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        vars(self).pop("head", None)
        self.json_sample = None

    @cached_property
    def head(self) -> bytes:
        """The first bytes. After this, even a pipe can be read any number of times."""
        if self.is_pipe:
            self.path()
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    def head_lines(self) -> list[str]:
        """The first whole lines, for telling formats apart."""
        lines = [line.decode("utf-8-sig", "replace") for line in self.head.splitlines()]
        return lines[:-1] if len(self.head) == HEAD_BYTES else lines

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            content = stream.read(MAX_WHOLE_FILE_BYTES + 1)
        if len(content) > MAX_WHOLE_FILE_BYTES:
            raise self.error(f"it is larger than the limit of {MAX_WHOLE_FILE_BYTES:,} bytes; divide it")
        return content

    def read_text(self) -> str:
        with self.open() as stream, decoding(stream, str(self)) as file:
            return self._checked(file.read(MAX_DOCUMENT_CHARACTERS + 1))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and its text, without the line end."""
        with self.open() as stream, decoding(stream, str(self)) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_DOCUMENT_CHARACTERS + 1), ""), 1):
                yield number, self._checked(line, number).rstrip("\r\n")

    def check_size(self, characters: int, line: int | None = None) -> None:
        if characters > MAX_DOCUMENT_CHARACTERS:
            raise self.error(
                f"a document is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; divide it",
                line,
            )

    def _checked(self, text: str, line: int | None = None) -> str:
        if "\0" in text:
            raise self.error("this is binary data, not UTF-8 text; if it is text, save it as UTF-8", line)
        self.check_size(len(text), line)
        return text
