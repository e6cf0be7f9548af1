"""What the JSON formats share: records one a line or in one array, and spans given as offsets."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from gritner.document import Document, Entity
from gritner.errors import InputError, option
from gritner.formats import provenance
from gritner.formats.base import Format
from gritner.formats.fields import Record, RecordError, beside, from_json, text_of, to_json
from gritner.formats.notes import Notes
from gritner.formats.offsets import checked_offsets
from gritner.formats.source import Source
from gritner.formats.spans import in_order
from gritner.formats.tables.table import folded, text_column

_START = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_SAMPLE_RECORDS = 20
MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)


def is_json(source: Source) -> bool:
    return bool(_START.match(source.text_head))


class Unlabelled(Exception):
    """A record that nobody labelled, among labelled ones. The message is the note that counts it."""


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}, column {error.colno}); mend or remove it"
        raise InputError("", problem, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise InputError("", "this JSON is nested too deeply, or a number in it is too long") from error


def numbered(source: Source) -> Iterator[tuple[int | None, Any]]:
    """Each record, with its line if it has one to itself. A line that is not JSON gives a RecordError."""
    if not source.is_pipe or not source.options.from_ or source.options.from_ in ("json", "label-studio"):
        start = source.text_head.lstrip()
        if start.startswith("[") or re.match(r"\{[ \t]*[\r\n]", start):
            text = source.read_text()
            try:
                whole = _parse(text)
            except InputError as error:
                raise source.error(error.problem, error.line) from error
            yield from ((None, record) for record in (whole if isinstance(whole, list) else [whole]))
            return
    for number, line in source.lines():
        if line.strip():
            try:
                record = _parse(line)
            except InputError as error:
                record = RecordError(error.problem)
            yield number, record


def sample(source: Source) -> list[Record]:
    """The first records. Every JSON format asks for them, and an array is parsed whole, so they are kept."""
    if source.json_sample is None:
        source.json_sample, _ = [], source.head  # Then even a pipe can be read again.
        with suppress(InputError):  # The reader will report it.
            for _, record in islice(numbered(source.again()), _SAMPLE_RECORDS):
                source.json_sample += [record] if isinstance(record, dict) else []
    return source.json_sample


def start_document(record: Record, *own_keys: str) -> Document:
    """The record's text and id, with the fields that its format does not define as `meta`."""
    if "text" not in record:
        raise RecordError(f'a record needs the key "text", but this one has {list(record)[:10]}')
    text = "" if record["text"] is None else text_of(record["text"])
    return Document(text, record.get("id"), meta=other_fields(record, "text", *own_keys))


def other_fields(record: Record, *own_keys: str) -> Record:
    return {key: value for key, value in record.items() if key != "id" and key not in own_keys}


def with_meta(document: Document, record: Record) -> Record:
    return beside(record, document.meta)


def details_of(entity: Entity) -> Record:
    """What a format with room for further keys should carry, beside a span's place and label."""
    known = ("start", "end", "text", "label", "confidence")
    return {key: value for key, value in to_json(entity).items() if key not in known and value is not None}


def add_span(
    document: Document,
    start: Any,
    end: Any,
    label: Any,
    notes: Notes,
    quoted: Any = None,
    details: Record | None = None,
) -> None:
    """Add a span that an annotation tool saved, without the white space that selections often catch."""
    start, end = checked_offsets(document.text, start, end, quoted)
    selected = document.text[start:end]
    if not selected.strip():
        notes["spans of only white space left out"] += 1
        return
    notes["spans trimmed of white space"] += selected != selected.strip()
    start += len(selected) - len(selected.lstrip())
    span = {"start": start, "end": start + len(selected.strip()), "text": selected.strip()}
    document.entities.append(
        document.placed(from_json(Entity, (details or {}) | span | {"label": label_of(label)}))
    )


def label_of(value: Any) -> str:
    if not text_of(value, "label").strip():
        raise RecordError("a span has an empty label")
    return text_of(value).strip()


def number_or_none(value: Any) -> float | None:
    return None if value is None else float(value)


def unique(entities: Iterable[Entity]) -> list[Entity]:
    """Two annotators' copies of one span differ only in the tool's own keys."""
    first: dict[Entity, Entity] = {}
    for entity in entities:
        first.setdefault(replace(entity, meta={}) if entity.meta else entity, entity)
    return in_order(first.values())


def dump(record: Record) -> str:
    # Python's `splitlines` would break a record at these three.
    line = json.dumps(record, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)


def dumped(records: Iterable[Record], as_array: bool) -> Iterator[str]:
    if as_array:
        yield "["
        yield from (f"{',' if position else ''}\n{dump(one)}" for position, one in enumerate(records))
        yield "\n]\n"
    else:
        yield from (dump(record) + "\n" for record in records)


def text_key(source: Source) -> str | None:
    """Of plain records, the key that holds the text, unless that is "text" and was not asked for."""
    wanted, first = source.options.column, sample(source)
    if not first or (wanted is None and any("text" in record for record in first)):
        return wanted
    if wanted and all(folded(str(record.get(provenance.COLUMN))) == folded(wanted) for record in first):
        return None  # Our own records of that column.
    keys = list(dict.fromkeys(key for record in first for key in record))
    if not keys:
        return wanted
    return keys[text_column(source, keys, lambda place: (record.get(keys[place]) for record in first))]


def _from_key(record: Record, key: str) -> Record:
    """The record with this key's text as "text". Spans in another text are not labels of it."""
    if key not in record:
        raise RecordError(f"a record needs the key {key!r}, but this one has {list(record)[:10]}")
    is_same = record.get("text", record[key]) == record[key]
    return beside({"text": record[key], **({} if is_same else {"entities": [], "repairs": []})}, record)


def record_format(
    name: str,
    suffixes: tuple[str, ...],
    matches: Callable[[Record], bool],
    to_document: Callable[[Record, Source], Document],
    to_records: Callable[[Document, Notes], Iterable[Record]] | None = None,
    *,
    as_array: bool = False,
    has_columns: bool = False,
    **traits: Any,
) -> Format:
    """A format made from its two conversions. A file has it if one of its first records `matches`."""

    def recognizes(source: Source) -> bool:
        return is_json(source) and any(map(matches, sample(source)))

    def read(source: Source) -> Iterator[Document]:
        is_live = source.is_pipe and source.options.from_
        key = None if not has_columns else source.options.column if is_live else text_key(source)
        if key and source.options.column is None:
            source.tell(f"reading the key {key!r}; {option('column')} chooses another")
        for position, (line, record) in enumerate(numbered(source), 1):
            place = "" if line else f"record {position}: "
            try:
                if isinstance(record, RecordError):
                    raise record
                if not isinstance(record, dict):
                    raise RecordError('a record must be an object such as {"text": "..."}')
                document = to_document(_from_key(record, key) if key else record, source)
            except Unlabelled as note:
                source.notes[str(note)] += 1
                continue
            except RecordError as error:
                source.skip(f"{place}{error}", line)
                continue
            except MALFORMED as error:
                problem = f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
                source.skip(f"{place}this is not a {name} record ({problem})", line)
                continue
            if key:
                document.meta = provenance.with_row(document.meta, source, key, position)
            document.lines = [(0, line)] if line else []
            identity = source.identity(position)
            document.id = identity["id"] if document.id is None else document.id
            document.source = document.source or identity["source"]
            document.entities = unique(document.entities)
            yield document

    def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
        assert to_records is not None
        return dumped((record for one in documents for record in to_records(one, notes)), as_array)

    return Format(name, suffixes, recognizes, read, write if to_records else None, **traits)
