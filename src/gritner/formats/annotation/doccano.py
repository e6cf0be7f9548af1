"""doccano's JSONL: spans as [start, end, label], or as objects in projects with relations."""

from typing import Any

from gritner.document import Document
from gritner.formats import records
from gritner.formats.base import Notes
from gritner.formats.records import Record
from gritner.formats.source import Source

_KEYS = ("label", "labels", "entities", "annotations")


def _is_span(value: Any) -> bool:
    return (isinstance(value, list) and len(value) == 3) or (
        isinstance(value, dict) and "start_offset" in value
    )


def _span_keys(record: Record) -> list[str]:
    return [key for key in _KEYS if isinstance(record.get(key), list) and all(map(_is_span, record[key]))]


def _matches(record: Record) -> bool:
    return "text" in record and any(
        record[key] or key.startswith("label") or "relations" in record for key in _span_keys(record)
    )


def _to_document(record: Record, source: Source) -> Document:
    keys = [
        key
        for key in _KEYS
        if isinstance(record.get(key), list) and (not record[key] or any(map(_is_span, record[key])))
    ]
    document = records.start_document(record, *keys, "relations")
    source.notes["relations not read"] += len(record.get("relations") or ())
    for span in () if source.options.ignore_labels else (span for key in keys for span in record[key]):
        start, end, label = (
            (span["start_offset"], span["end_offset"], span["label"]) if isinstance(span, dict) else span
        )
        records.add_span(document, start, end, label, source.notes)
    return document


def _to_records(document: Document, notes: Notes) -> list[Record]:
    spans = [[entity.start, entity.end, entity.label] for entity in document.entities]
    return [records.with_meta(document, {"id": document.id, "text": document.text, "label": spans})]


FORMAT = records.record_format("doccano", (".jsonl",), _matches, _to_document, _to_records)
