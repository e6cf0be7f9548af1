"""One input, as a format's reader sees it."""

import copy
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from gritner.errors import InputError
from gritner.formats.encoding import UTF8, encoding_of
from gritner.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_WHOLE_FILE_BYTES
from gritner.formats.notes import Notes
from gritner.formats.options import ReadOptions
from gritner.formats.streams import MIXED_ENCODINGS, decoding, open_binary, plain_name, suffix_of
from gritner.progress import log

STDIN = "-"
HEAD_BYTES = 1 << 16

_NUL = "it holds a NUL character, as binary data does; if it is text, remove that"
_UNDECODED = re.compile("[\0\udc80-\udcff]")


class BadRecord(InputError):
    """One record, row or sentence that cannot be read, in a file whose others may be."""


class Unread(InputError):
    """A file that is sound, but holds no text for us. In a folder it is passed over."""


def line_problem(line: str) -> str | None:
    """Why one of `Source.raw_lines` is not text."""
    if not (match := _UNDECODED.search(line)):
        return None
    return _NUL if match[0] == "\0" else f"{MIXED_ENCODINGS}; save it as UTF-8"


class Source:
    def __init__(self, name: str, options: ReadOptions, is_in_folder: bool = False) -> None:
        self.is_in_folder = is_in_folder  # The user did not name it.
        self.keeps_copy = False  # A writer will read it again.
        self._is_quiet = False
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

    def unread(self, problem: str) -> Unread:
        return Unread(str(self), problem)

    def tell(self, message: str) -> None:
        """Say what was chosen for the user."""
        if not self._is_quiet:
            log.info("%s: %s", self, message)

    def again(self) -> "Source":
        """The same input for a second reading, which repeats no message."""
        twin = copy.copy(self)
        twin.notes, twin._is_quiet, twin.on_bad_record = Notes(), True, lambda error: None
        return twin

    def skip(self, problem: str, line: int | None = None) -> None:
        """Report a bad record, after which the reader goes on. If nobody takes such reports, this raises."""
        error = BadRecord(str(self), problem, line)
        if self.on_bad_record is None:
            raise error
        self.on_bad_record(error)

    def identity(self, part: int | str | None = None) -> dict[str, Any]:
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
            file = tempfile.NamedTemporaryFile(prefix="gritner-")  # noqa: SIM115 (closed by `close`)
            with self.open() as stream:
                shutil.copyfileobj(stream, file)
            file.flush()
            self._copy = file
        return Path(self._copy.name if self._copy else self.name)

    def close(self) -> None:
        if self._copy and not self.keeps_copy:
            self._copy.close()
        vars(self).pop("head", None)
        vars(self).pop("text_head", None)
        self.json_sample = None

    @cached_property
    def head(self) -> bytes:
        """The first bytes. After this, even a pipe can be read any number of times."""
        if self.is_pipe:
            self.path()
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def encoding(self) -> str | None:
        """None if it is not text. A pipe that is read as it comes is taken for UTF-8."""
        if self.is_pipe and not self._copy:
            return UTF8
        with self.open() as stream:
            return encoding_of(stream)

    @cached_property
    def text_head(self) -> str:
        head = self.head
        return head.decode(self.encoding, "replace") if self.encoding else ""

    def head_lines(self) -> list[str]:
        """The first whole lines, for telling formats apart."""
        lines = re.split(r"\r\n?|\n", self.text_head)
        return lines[:-1] if len(self.head) == HEAD_BYTES or not lines[-1] else lines

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            content = stream.read(MAX_WHOLE_FILE_BYTES + 1)
        if len(content) > MAX_WHOLE_FILE_BYTES:
            raise self.error(f"it is larger than the limit of {MAX_WHOLE_FILE_BYTES:,} bytes; divide it")
        return content

    def _decoded(self, stream: IO[bytes], errors: str = "strict") -> AbstractContextManager[IO[str]]:
        return decoding(stream, str(self), self.encoding, errors)

    def read_text(self) -> str:
        if self.is_pipe:
            self.path()
        with self.open() as stream, self._decoded(stream) as file:
            text = file.read(MAX_DOCUMENT_CHARACTERS + 1)
        if "\0" in text:
            raise self.error(_NUL)
        self.check_size(len(text))
        return text

    def raw_lines(self) -> Iterator[str]:
        """With their ends, and with any bytes that are not text left for `line_problem` to find."""
        with self.open() as stream, self._decoded(stream, "surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_DOCUMENT_CHARACTERS + 1), ""), 1):
                self.check_size(len(line), number)
                yield line

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and its text, without the line end."""
        for number, line in enumerate(self.raw_lines(), 1):
            if problem := line_problem(line):
                self.skip(problem, number)
            else:
                yield number, line.rstrip("\r\n")

    def check_size(self, characters: int, line: int | None = None) -> None:
        if characters > MAX_DOCUMENT_CHARACTERS:
            raise self.error(
                f"a document is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; divide it",
                line,
            )
