"""Entities, repairs and their parts as JSON values, by the fields that `document` declares."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, TypeVar, get_args, get_origin

from gritner.document import OTHER_KEYS, fields_of

Record = dict[str, Any]
Item = TypeVar("Item")

_SURROGATE = re.compile("[\ud800-\udfff]")


class RecordError(ValueError):
    """What is wrong with one record. The reader adds the file and the line."""


def text_of(value: Any, key: str = "text") -> str:
    """A string from a record. Half of an emoji, as truncated messages have, becomes U+FFFD."""
    if not isinstance(value, str):
        raise RecordError(f'"{key}" must be a string, but is {json.dumps(value, default=str)[:40]}')
    return _SURROGATE.sub("\ufffd", value)


def beside(ours: Record, theirs: Record) -> Record:
    """Both sets of fields. One of theirs whose name is taken gets `input_` before it."""
    merged = dict(ours)
    for key, value in theirs.items():
        if key not in ours or ours[key] != value:
            while key in merged:
                key = f"input_{key}"
            merged[key] = value
    return merged


def to_json(item: Any) -> Record:
    """A field that is not set is left out, unless it is declared to be always written."""
    record = {}
    for name, field in fields_of(type(item)).items():
        value = getattr(item, name)
        if name == OTHER_KEYS:
            continue
        if field.is_always_written or value not in (None, ()) or field.written_with in record:
            record[name] = list(map(to_json, value)) if isinstance(value, tuple) else value
    return beside(record, getattr(item, OTHER_KEYS, {}))


def from_json(kind: type[Item], record: Record) -> Item:
    """Where there is a field for other keys, it also takes a key of ours that another tool used its way."""
    fields, values, others = fields_of(kind), {}, {}
    for key, value in record.items():
        if key not in fields or key == OTHER_KEYS:
            others[key] = value
        elif value is not None:
            try:
                values[key] = _reader(key, fields[key].kind)(value)
            except (ValueError, TypeError, AttributeError, OverflowError):
                if fields[key].is_always_written or OTHER_KEYS not in fields:
                    raise
                others[key] = value
    if others and OTHER_KEYS in fields:
        values[OTHER_KEYS] = others
    return kind(**values)


@cache
def _reader(key: str, kind: Any) -> Callable[[Any], Any]:
    if get_origin(kind) is tuple:
        return lambda items: tuple(_whole_item(get_args(kind)[0], item) for item in items)
    return partial(text_of, key=key) if kind is str else kind


def _whole_item(kind: type[Item], record: Mapping[str, Any]) -> Item:
    if unknown := record.keys() - fields_of(kind).keys():
        raise RecordError(f"a {kind.__name__.lower()} has no {min(unknown)!r}")
    return from_json(kind, dict(record))
