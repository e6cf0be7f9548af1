"""What the JSON formats share: records one a line or in one array, and spans given as offsets."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from gritner.document import Document, Entity
from gritner.errors import InputError
from gritner.formats.base import Format, Notes
from gritner.formats.fields import Record, RecordError, text_of
from gritner.formats.source import Source
from gritner.formats.spans import in_order

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_SAMPLE_RECORDS = 20


def is_json(source: Source) -> bool:
    return bool(_START.match(source.head))


def _parse(text: str, source: Source, line: int | None = None) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}, column {error.colno}); mend or remove it"
        raise source.error(problem, line or error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise source.error("this JSON is nested too deeply, or a number in it is too long", line) from error


def _records(source: Source) -> Iterator[tuple[int | None, Any]]:
    """Each record, with its line if it has one to itself."""
    if not source.is_pipe or not source.options.from_ or source.options.from_ in ("json", "label-studio"):
        start = source.head.removeprefix(b"\xef\xbb\xbf").lstrip()
        if start.startswith(b"[") or re.match(rb"\{[ \t]*[\r\n]", start):
            whole = _parse(source.read_text(), source)
            yield from ((None, record) for record in (whole if isinstance(whole, list) else [whole]))
            return
    for number, line in source.lines():
        if line.strip():
            yield number, _parse(line, source, number)


def sample(source: Source) -> list[Record]:
    """The first records. Every JSON format asks for them, and an array is parsed whole, so they are kept."""
    if source.json_sample is None:
        source.json_sample = []
        with suppress(InputError):  # The reader will report it.
            for _, record in islice(_records(source), _SAMPLE_RECORDS):
                source.json_sample += [record] if isinstance(record, dict) else []
    return source.json_sample


def start_document(record: Record, *own_keys: str) -> Document:
    """The record's text and id, with the fields that its format does not define as `meta`."""
    if "text" not in record:
        raise RecordError(f'a record needs the key "text", but this one has {list(record)[:10]}')
    return Document(text_of(record["text"]), record.get("id"), meta=other_fields(record, "text", *own_keys))


def other_fields(record: Record, *own_keys: str) -> Record:
    return {key: value for key, value in record.items() if key != "id" and key not in own_keys}


def with_meta(document: Document, record: Record) -> Record:
    return record | {key: value for key, value in document.meta.items() if key not in record}


def code_point_offset(text: str, units: int) -> int:
    return len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore"))


def _whole(offset: Any) -> Any:
    """Tables that pass through a spreadsheet or a data frame have 7.0 or "7" for 7."""
    is_whole = isinstance(offset, float | str) and re.fullmatch(r"[0-9]{1,12}(\.0)?", str(offset))
    return int(float(offset)) if is_whole else offset


def checked_offsets(text: str, start: Any, end: Any, quoted: Any = None) -> tuple[int, int]:
    """A span's offsets in code points. Its quoted text, if any, shows whether they count UTF-16 units."""
    start, end = _whole(start), _whole(end)
    if not (type(start) is int and type(end) is int and 0 <= start < end):
        raise RecordError(f"a span needs whole-number offsets with start < end, not {start!r} and {end!r}")
    if end <= len(text) and (quoted is None or text[start:end].split() == text_of(quoted).split()):
        return start, end
    if quoted is None:
        raise RecordError(f"the span {start}-{end} ends after the text, which has {len(text)} characters")
    moved = code_point_offset(text, start), code_point_offset(text, end)
    if moved[0] == moved[1] or text[slice(*moved)].split() != text_of(quoted).split():
        raise RecordError(
            f"the span {start}-{end} should be {quoted[:60]!r} but the text has {text[start:end][:60]!r}; "
            "was the text edited after labelling?"
        )
    return moved


def add_span(
    document: Document, start: Any, end: Any, label: Any, notes: Notes, quoted: Any = None, **fields: Any
) -> None:
    """Add a span that an annotation tool saved, without the white space that selections often catch."""
    start, end = checked_offsets(document.text, start, end, quoted)
    selected = document.text[start:end]
    if not selected.strip():
        notes["spans of only white space left out"] += 1
        return
    notes["spans trimmed of white space"] += selected != selected.strip()
    start += len(selected) - len(selected.lstrip())
    document.entities.append(document.entity(start, start + len(selected.strip()), label_of(label), **fields))


def label_of(value: Any) -> str:
    if not text_of(value, "label").strip():
        raise RecordError("a span has an empty label")
    return text_of(value).strip()


def number_or_none(value: Any) -> float | None:
    return None if value is None else float(value)


def unique(entities: Iterable[Entity]) -> list[Entity]:
    return in_order(dict.fromkeys(entities))


def dump(record: Record) -> str:
    # Python's `splitlines` would break a record at these three.
    line = json.dumps(record, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)


def record_format(
    name: str,
    suffixes: tuple[str, ...],
    matches: Callable[[Record], bool],
    to_document: Callable[[Record, Source], Document],
    to_records: Callable[[Document, Notes], Iterable[Record]],
    *,
    as_array: bool = False,
) -> Format:
    """A format made from its two conversions. A file has it if one of its first records `matches`."""

    def recognizes(source: Source) -> bool:
        return is_json(source) and any(map(matches, sample(source)))

    def read(source: Source) -> Iterator[Document]:
        for position, (line, record) in enumerate(_records(source), 1):
            place = "" if line else f"record {position}: "
            try:
                if not isinstance(record, dict):
                    raise RecordError('a record must be an object such as {"text": "..."}')
                document = to_document(record, source)
            except RecordError as error:
                raise source.error(f"{place}{error}", line) from error
            except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
                problem = f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
                raise source.error(f"{place}this is not a {name} record ({problem})", line) from error
            identity = source.identity(position)
            document.id = identity["id"] if document.id is None else document.id
            document.source = document.source or identity["source"]
            document.entities = unique(document.entities)
            yield document

    def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
        lines = (dump(record) for document in documents for record in to_records(document, notes))
        if as_array:
            yield "["
            yield from (f"{',' if position else ''}\n{line}" for position, line in enumerate(lines))
            yield "\n]\n"
        else:
            yield from (line + "\n" for line in lines)

    return Format(name, suffixes, recognizes, read, write)
