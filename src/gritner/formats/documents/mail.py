"""Mail, as one message or an mbox: a document for each message, and for each attachment that can be read."""

import codecs
import io
import mimetypes
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from email.message import Message
from itertools import takewhile

from gritner.document import Document
from gritner.errors import GritnerError, InputError, option
from gritner.formats.base import Format
from gritner.formats.documents import mime
from gritner.formats.documents.builder import PARAGRAPH, TextBuilder
from gritner.formats.fields import beside
from gritner.formats.limits import (
    MAX_DOCUMENT_CHARACTERS,
    MAX_MAIL_DEPTH,
    MAX_MAIL_PARTS,
    MAX_WHOLE_FILE_BYTES,
)
from gritner.formats.provenance import FILE
from gritner.formats.source import BadRecord, Source, Unread
from gritner.formats.streams import decoding
from gritner.progress import log

ATTACHMENT = "attachment"

_BOX_SUFFIXES = (".mbox", ".mbx")
_NEED_OTHER_FILES = ("brat", "mets")
_SEPARATOR = re.compile(r"From (?:\S*\s*$|.*\d:\d\d)")  # A sender and a time, or a lone word.
_ESCAPED = re.compile(rb">+From ")
_MADE_BY_PROGRAMS = frozenset({"message-id", "mime-version", "received", "content-type", "return-path"})


class _PastLimit(InputError):
    """It ends the whole message, where another error costs only its attachment."""


class _Attachment(Source):
    """It counts as a pipe, so nothing of it is cached, and no file is looked for beside it."""

    def __init__(self, content: bytes, name: str, suffix: str, mail: Source) -> None:
        super().__init__("-", replace(mail.options, from_=None, lines=False), is_in_folder=True)
        self.name, self.suffix = name, suffix
        self.notes, self.on_bad_record = mail.notes, mail.on_bad_record
        self._copy = tempfile.NamedTemporaryFile(prefix="gritner-")  # noqa: SIM115 (closed by `close`)
        self._copy.write(content)
        self._copy.flush()


@dataclass(frozen=True)
class _Place:
    """Where a message lies in its file."""

    path: tuple[str, ...] = ()
    attachment: str | None = None
    depth: int = 0

    def inside(self, name: str) -> "_Place":
        return _Place((*self.path, name), name, self.depth + 1)

    @property
    def part(self) -> str | None:
        return "/".join(self.path) or None


def _lines(source: Source) -> Iterator[bytes]:
    """With any line ends. Each part has its own encoding, unless an editor saved the file as UTF-16."""
    is_wide = source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    mark = codecs.BOM_UTF8
    with source.open() as stream, decoding(stream, str(source), "utf-16" if is_wide else "latin-1") as file:
        while line := file.readline(MAX_WHOLE_FILE_BYTES + 1):
            yield line.encode("utf-8" if is_wide else "latin-1").removeprefix(mark)
            mark = b""


def _contents(source: Source, is_box: bool) -> Iterator[tuple[int, bytes]]:
    """Each message's first line and its bytes.

    Python's `mailbox` would begin a message at any line that opens with "From ", which not every program
    escapes, and would lose the first after a byte order mark.
    """
    start, content, last = 1, io.BytesIO(), b""
    for number, line in enumerate(_lines(source), 1):
        if is_box and last.startswith(b"From ") and _is_separator(last[:1000], line[:1000]):
            if earlier := content.getvalue()[: -len(last)].strip():
                yield start, earlier
            start, content = number - 1, io.BytesIO()
        last = line
        content.write(line[1:] if is_box and _ESCAPED.match(line) else line)
        if content.tell() > MAX_WHOLE_FILE_BYTES:
            raise source.error(f"a message is larger than the limit of {MAX_WHOLE_FILE_BYTES:,} bytes", start)
    if rest := content.getvalue().lstrip():
        yield start, rest


def _is_separator(line: bytes, below: bytes) -> bool:
    return bool(_SEPARATOR.match(line.decode("latin-1")) and mime.FIELD.match(below.decode("latin-1")))


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._passed: list[str] = []
        self._characters = self._parts = 0  # Of one message of the file, with all that it encloses.

    def file(self, source: Source, place: _Place) -> Iterator[Document]:
        is_box = _is_box(source)
        for number, (line, content) in enumerate(_contents(source, is_box), 1):
            if not place.depth:
                self._characters = self._parts = 0
            here = replace(place, path=(*place.path, str(number))) if is_box else place
            try:
                yield from self._message(mime.parse(content, source), here)
            except InputError as error:
                if place.depth or not is_box or isinstance(error, BadRecord):
                    raise
                source.skip(error.problem, line)

    def _message(self, message: Message, place: _Place) -> Iterator[Document]:
        source = self._source
        if not message.keys():
            raise source.error(
                f"this does not begin with mail headers; if it is prose, pass {option('from_', 'text')}"
            )
        if place.depth > MAX_MAIL_DEPTH:
            raise _PastLimit(
                str(source), f"messages are enclosed in one another more than {MAX_MAIL_DEPTH} deep"
            )
        fields, text, leaves = mime.fields_of(message), TextBuilder(), mime.leaves_of(message)
        self._parts += len(leaves)
        if self._parts > MAX_MAIL_PARTS:
            raise _PastLimit(str(source), f"a message has more than the limit of {MAX_MAIL_PARTS:,} parts")
        text.add(fields.get("subject"))
        text.gap(PARAGRAPH)
        for part in filter(mime.is_body, leaves):
            mime.add_body(part, text, source)
        fields |= {ATTACHMENT: place.attachment} if place.attachment else {}
        yield self._counted(text.document(source, fields, place.part))
        seen: Counter[str] = Counter()
        for part in leaves:
            if not mime.is_body(part) and not mime.is_decoration(part):
                name = mime.name_of(part) or _name_by_type(part)
                seen[name] += 1
                here = place.inside(name if seen[name] == 1 else f"{name} ({seen[name]})")
                try:
                    yield from self._attachment(part, replace(here, attachment=name), fields)
                except (BadRecord, _PastLimit):  # The first is raised only if nobody takes such reports.
                    raise
                except GritnerError as error:
                    self._failed(here, error)

    def _counted(self, document: Document) -> Document:
        self._characters += len(document.text)
        if self._characters > MAX_DOCUMENT_CHARACTERS:
            problem = f"a message and its attachments hold more than {MAX_DOCUMENT_CHARACTERS:,} characters"
            raise _PastLimit(str(self._source), problem)
        return document

    def _attachment(self, part: Message, place: _Place, fields: dict[str, str]) -> Iterator[Document]:
        from gritner.formats import registry  # It lists this module.

        if mime.is_message(part):
            yield from self._message(mime.enclosed(part, self._source), place)
            return
        name = f"{self._source.name}#{place.part}"
        suffixes = (
            "." + one.rpartition(".")[2].lower() for one in (place.attachment or "", _name_by_type(part))
        )
        suffix = next((one for one in suffixes if one in registry.READABLE_SUFFIXES), None)
        if suffix is None:
            raise self._source.unread("it is not of a kind that is read")
        with closing(_Attachment(mime.file_content(part), name, suffix, self._source)) as source:
            format = registry.format_of(source)
            if format in (EML, MBOX):
                yield from self.file(source, place)
            elif format.read is None or format.name in _NEED_OTHER_FILES:
                raise source.unread("archives and files in several parts are not opened")
            else:
                about = {FILE: self._source.name, **fields, ATTACHMENT: place.attachment}
                yield from (self._adopted(one, about) for one in format.read(source) if one.text)

    def _adopted(self, document: Document, about: dict[str, str | None]) -> Document:
        """Without what points into the attachment's temporary file."""
        document.meta.pop(FILE, None)
        document.meta = beside(about, document.meta)
        document.source, document.lines = self._source.identity()["source"], []
        document.pages = [page._replace(image=None) for page in document.pages]
        return self._counted(document)

    def _failed(self, place: _Place, error: GritnerError) -> None:
        problem = error.problem if isinstance(error, InputError) else str(error)
        if not isinstance(error, Unread):
            self._source.skip(f"attachment {place.part}: {problem}")
        elif self._source.options.list_skipped:
            log.warning("Passed over %s#%s: %s", self._source, place.part, problem)
        else:
            self._passed.append(str(place.part))

    def report(self) -> None:
        if names := self._passed:
            more = f" and {len(names) - 5:,} more" if names[5:] else ""
            log.warning(
                "%s: attachments passed over: %s%s; %s says why",
                *(self._source, ", ".join(names[:5]), more, option("list_skipped", True)),
            )


def _name_by_type(part: Message) -> str:
    suffix = ".eml" if mime.is_message(part) else mimetypes.guess_extension(part.get_content_type())
    return f"unnamed{suffix or ''}"


def read(source: Source) -> Iterator[Document]:
    if not source.head.strip():
        raise source.unread("it is empty")
    reader = _Reader(source)
    yield from reader.file(source, _Place())
    reader.report()


def _first_lines(source: Source) -> list[str]:
    head = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # UTF-16 too.
    return re.split(r"\r\n?|\n", head.decode("latin-1"), maxsplit=500)


def _has_headers(lines: list[str]) -> bool:
    """A memo has From and To as well, but none of the fields that programs add."""
    fields = [mime.FIELD.match(line) for line in takewhile(bool, lines[:-1]) if line[0] not in " \t"]
    names = {field[1].lower() for field in fields if field}
    return all(fields) and "from" in names and bool(names & _MADE_BY_PROGRAMS)


def _is_box(source: Source) -> bool:
    first, *rest = _first_lines(source)
    if not (_SEPARATOR.match(first) and rest and mime.FIELD.match(rest[0])):
        return False
    return source.suffix != ".eml" or source.options.from_ == "mbox"


def _is_eml(source: Source) -> bool:
    return source.suffix == ".eml" or _has_headers(_first_lines(source))


def _is_mbox(source: Source) -> bool:
    return source.suffix in _BOX_SUFFIXES or (_is_box(source) and _has_headers(_first_lines(source)[1:]))


EML = Format("eml", (".eml",), _is_eml, read)
MBOX = Format("mbox", _BOX_SUFFIXES, _is_mbox, read)
