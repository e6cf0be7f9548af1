"""Entities and repairs as columns of an Arrow table, by the fields that `document` declares."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args, get_origin

import pyarrow as pa

from gritner.document import OTHER_KEYS, Document, Entity, Repair, fields_of
from gritner.formats.fields import Record, to_json

# Other keys have no fixed type, so they are held as JSON text.
_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string(), dict: pa.string()}


def _list_of(item: type) -> pa.DataType:
    return pa.list_(pa.struct([(name, _type(field.kind)) for name, field in fields_of(item).items()]))


def _type(kind: Any) -> pa.DataType:
    return _list_of(get_args(kind)[0]) if get_origin(kind) is tuple else _TYPES[get_origin(kind) or kind]


def _cell(entity: Entity) -> Record:
    return to_json(replace(entity, meta={})) | {OTHER_KEYS: json.dumps(entity.meta) if entity.meta else None}


def holds_spans(kind: pa.DataType) -> bool:
    """Whether a column of this type is one that we wrote."""
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind)) or not pa.types.is_struct(
        kind.value_type
    ):
        return False
    return {"start", "end", "text"} <= {field.name for field in kind.value_type}


def found_columns(documents: Sequence[Document]) -> dict[str, pa.Array]:
    return {
        "entities": pa.array([list(map(_cell, one.entities)) for one in documents], _list_of(Entity)),
        "repairs": pa.array([list(map(to_json, one.repairs)) for one in documents], _list_of(Repair)),
    }
