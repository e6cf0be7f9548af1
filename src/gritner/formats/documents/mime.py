"""The structure of one message: its fields, the parts that make its text, and its attachments."""

import base64
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import InvalidBase64LengthDefect
from email.message import Message
from email.parser import BytesParser
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from itertools import count, groupby
from typing import Any

from gritner.formats.documents import html
from gritner.formats.documents.builder import PARAGRAPH, TextBuilder, given
from gritner.formats.documents.charsets import decoded
from gritner.formats.limits import (
    MAX_MAIL_HEADER_CHARACTERS,
    MAX_MAIL_PARAMETER_CHARACTERS,
    MAX_MAIL_PART_DEPTH,
    MAX_MAIL_PARTS,
)
from gritner.formats.source import Source

FIELD = re.compile(r"([!-9;-~]+):")

_FIELDS = ("from", "to", "cc", "bcc", "subject", "date", "message-id")
_TRANSFER = "content-transfer-encoding"
_SOFT_LINE_END = re.compile(r"=[ \t]*(?:\r\n?|\n)")
_BLANK_LINE = re.compile(rb"\n\r?\n|\r\r")
_QUOTE_MARKS = re.compile(r"(?:[ ]?>)*+")
_MESSAGES = ("message/rfc822", "message/global", "message/news")


class _Part(Message):
    """Enforces the limits while it is parsed, as each line is compared with every open boundary."""

    def __init__(self, source: Source, numbers: Iterator[int], policy: Any = email.policy.compat32) -> None:
        super().__init__(policy)
        self._source, self._numbers, self.depth = source, numbers, 0

    @cached_property
    def has_text(self) -> bool:
        add_body(self, text := TextBuilder(), self._source)
        return text.length > 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_MAIL_PART_DEPTH:
            raise self._source.error(f"a message's parts are nested more than {MAX_MAIL_PART_DEPTH} deep")
        if next(self._numbers) >= MAX_MAIL_PARTS:
            raise self._source.error(f"a message has more than the limit of {MAX_MAIL_PARTS:,} parts")
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        key = name.lower()
        limit = MAX_MAIL_PARAMETER_CHARACTERS if key.startswith("content-") else MAX_MAIL_HEADER_CHARACTERS
        if len(value) > limit:
            raise self._source.error(f"a header is longer than {limit:,} characters")
        if key == _TRANSFER:  # The library would not know it with a space or a semicolon after it.
            value = "-".join(value.lower().partition(";")[0].split())
        super().set_raw(name, value if key in _FIELDS else _unescaped(value))

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        if self[_TRANSFER] == "quoted-printable" and isinstance(payload, str):
            payload = _SOFT_LINE_END.sub("=\n", payload)  # The only form of it that the library always knows.
        super().set_payload(payload, charset)


def _unescaped(value: str, charset: str | None = None) -> str:
    """Bytes beyond ASCII in a header are against the rules, but common."""
    return value if value.isascii() else decoded(value.encode("ascii", "surrogateescape"), charset)


def _with_whole_header(content: bytes) -> bytes:
    """At a line that has lost its indent, the library would take the other fields for text."""
    end = _BLANK_LINE.search(content)
    lines = content[: end.start() if end else 0].splitlines(keepends=True)
    fields = [at for at, line in enumerate(lines) if FIELD.match(line.decode("latin-1"))]
    if not fields or fields[0] > content.startswith(b"From "):
        return content
    for at in set(range(fields[0], fields[-1])).difference(fields):
        lines[at] = lines[at] if lines[at][:1].isspace() else b" " + lines[at]
    return b"".join(lines) + content[end.start() if end else 0 :]


def parse(content: bytes, source: Source) -> Message:
    """The older policy is used, since it leaves malformed addresses as they are, and is many times faster."""
    factory: Any = partial(_Part, source, count())
    return BytesParser(factory).parsebytes(_with_whole_header(content))


def _readable(value: str) -> str:
    """With its encoded words decoded."""
    value = " ".join(value.split())
    return str(email.policy.default.header_factory("subject", value)) if "=?" in value else value


def fields_of(message: Message) -> dict[str, str]:
    charset = next(filter(None, message.get_charsets()), None)
    values: dict[str, list[str]] = {name: [] for name in _FIELDS}
    for name, value in message.raw_items():
        if name.lower() in values:
            values[name.lower()].append(_readable(_unescaped(value, charset)))
    fields = given(
        {name.replace("-", "_"): ", ".join(dict.fromkeys(filter(None, values[name]))) for name in _FIELDS}
    )
    with suppress(KeyError, ValueError, OverflowError):
        fields["date"] = parsedate_to_datetime(fields["date"]).isoformat()
    return fields


def name_of(part: Message) -> str:
    try:
        return _readable(part.get_filename(""))
    except (ValueError, TypeError):  # A parameter in pieces that do not fit, or in no known encoding.
        return ""


def content_of(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    if any(isinstance(one, InvalidBase64LengthDefect) for one in part.defects):  # It came back undecoded.
        content = base64.b64decode(re.sub(rb"[^A-Za-z0-9+/]", b"", content)[:-1])  # type: ignore[arg-type]
    return content if isinstance(content, bytes) else b""


def children_of(part: Message) -> list[Any]:
    return list(part.get_payload()) if part.is_multipart() else []


def is_message(part: Message) -> bool:
    return part.get_content_type() in _MESSAGES and part.is_multipart()


def enclosed(part: Message, source: Source) -> Message:
    """Some programs encode an enclosed message, which the library does not expect."""
    message = children_of(part)[0]
    if part[_TRANSFER] == "base64" and not message.keys():
        message[_TRANSFER] = "base64"
        return parse(content_of(message), source)
    return message


def file_content(part: Message) -> bytes:
    """Text is put into UTF-8, since its file would not tell its encoding."""
    charset = part.get_content_charset() if part.get_content_type() in ("text/plain", "text/csv") else None
    return decoded(content_of(part), charset).encode(errors="replace") if charset else content_of(part)


def is_body(part: Message) -> bool:
    kind = part.get_content_type()
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")  # Its boundary is missing.
    return is_text and part.get_content_disposition() != "attachment" and not name_of(part)


def is_decoration(part: Message) -> bool:
    """A logo in a signature, a cryptographic signature, or a server's report on delivery."""
    is_shown = "content-id" in part and part.get_content_disposition() != "attachment"
    is_technical = part.get_content_subtype().endswith(("signature", "delivery-status", "rfc822-headers"))
    return is_technical or (part.get_content_maintype() == "image" and is_shown)


def leaves_of(part: Any) -> list[Any]:
    """The parts with content, in order. Of alternatives, the last with text counts, as in a mail program."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part]
    groups = [leaves_of(child) for child in children_of(part)]
    leaves = [leaf for group in groups for leaf in group]
    if part.get_content_subtype() != "alternative":
        return leaves
    bodies = ([leaf for leaf in group if is_body(leaf) and leaf.has_text] for group in groups[::-1])
    body = next(filter(None, bodies), [])
    others = (leaf for leaf in leaves if not is_body(leaf))
    return [
        *body,
        *(leaf for leaf in others if not body or name_of(leaf) or leaf.get_content_maintype() != "text"),
    ]


def _add_plain(content: str, joins_lines: bool, text: TextBuilder) -> None:
    """Without the marks of quotation, which would stand inside a name that is wrapped."""
    lines = [(_QUOTE_MARKS.match(line), line) for line in re.split(r"\r\n?|\n", content)]
    unquoted = [(marks[0].count(">"), line[marks.end() :]) for marks, line in lines if marks]
    for depth, group in groupby(unquoted, lambda pair: pair[0]):
        run = "\n".join(line.removeprefix(" ") if depth else line for _, line in group)
        run = re.sub(r"(?<!--) \n", "", run) if joins_lines else run
        text.add_verbatim("\n".join(map(str.rstrip, run.replace("\xa0", " ").split("\n"))).strip())
        text.gap(PARAGRAPH)


def add_body(part: Message, text: TextBuilder, source: Source) -> None:
    content = decoded(content_of(part), part.get_content_charset())
    if part.get_content_type() == "text/html":
        html.add_text(html.without_unseen(html.parse(content, source)), text)
    else:
        _add_plain(content, str(part.get_param("delsp")).lower() == "yes", text)
    text.gap(PARAGRAPH)
