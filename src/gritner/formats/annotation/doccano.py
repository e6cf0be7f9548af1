"""doccano's JSONL: spans as [start, end, label], or as objects in projects with relations."""

from typing import Any

from gritner.document import Document
from gritner.formats import records
from gritner.formats.base import LINKS_AND_KEYS
from gritner.formats.fields import Record
from gritner.formats.notes import Notes
from gritner.formats.offsets import from_utf16, utf16_evidence, whole_offsets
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


def _parts(span: Any) -> tuple[tuple[int, int], Any, Record]:
    if not isinstance(span, dict):
        start, end, label = span
        return whole_offsets(start, end), label, {}
    others = dict(span)
    return whole_offsets(others.pop("start_offset"), others.pop("end_offset")), others.pop("label"), others


def _to_document(record: Record, source: Source) -> Document:
    keys = [
        key
        for key in _KEYS
        if isinstance(record.get(key), list) and (not record[key] or any(map(_is_span, record[key])))
    ]
    document = records.start_document(record, *keys, "relations")
    source.notes["relations not read"] += len(record.get("relations") or ())
    spans = [] if source.options.ignore_labels else [_parts(span) for key in keys for span in record[key]]
    evidence = utf16_evidence(document.text, (place for place, _, _ in spans))
    if evidence:
        source.counts_utf16 = evidence > 0
    unit = "UTF-16 units" if source.counts_utf16 else "code points"
    source.notes[f"records whose offsets fit either way of counting emoji, read as {unit}"] += evidence == 0
    for place, label, details in spans:
        start, end = map(from_utf16(document.text), place) if source.counts_utf16 else place
        records.add_span(document, start, end, label, source.notes, details=details)
    return document


def _to_records(document: Document, notes: Notes) -> list[Record]:
    spans = [[entity.start, entity.end, entity.label] for entity in document.entities]
    return [records.with_meta(document, {"id": document.id, "text": document.text, "label": spans})]


FORMAT = records.record_format(
    "doccano", (".jsonl",), _matches, _to_document, _to_records, lacks=LINKS_AND_KEYS
)
