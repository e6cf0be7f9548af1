"""Our own records, which hold everything that a Document does."""

import os
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from gritner.document import Box, Document, Entity, Page, PageWord, Repair, Token
from gritner.formats import records
from gritner.formats.fields import Record, RecordError, from_json, to_json
from gritner.formats.notes import Notes
from gritner.formats.offsets import checked_offsets
from gritner.formats.source import Source


def layout_of(document: Document) -> Record:
    if not document.pages:
        return {}
    pages = [page._asdict() for page in document.pages]
    return {"page_layout": {"source": document.source, "pages": pages, "words": document.words}}


def to_record(document: Document) -> Record:
    record: Record = {
        "id": document.id,
        "text": document.text,
        "entities": [to_json(entity) for entity in document.entities],
    }
    if document.repairs:
        record["repairs"] = [to_json(repair) for repair in document.repairs]
    if document.language and "language" not in document.meta:
        record["language"] = document.language
    if document.breaks:
        record["breaks"] = document.breaks
    if document.sentences is not None:
        record["token_offsets"] = document.sentences
    record |= layout_of(document)
    return records.with_meta(document, record)


def _box(page: int, *edges: float) -> Box:
    return Box(int(page), *map(float, edges))


def _entity(record: Record, text: str) -> Entity:
    start, end = checked_offsets(text, record["start"], record["end"], record.get("text"))
    checked = {
        "start": start,
        "end": end,
        "text": text[start:end],
        "label": records.label_of(record["label"]),
    }
    return from_json(Entity, record | checked)


def _are_offsets(value: object, text: str) -> bool:
    return (
        isinstance(value, list)
        and all(type(offset) is int for offset in value)
        and all(before <= after for before, after in pairwise([0, *value, len(text)]))
    )


def _check_order(items: Iterable[Token | PageWord | Repair], text: str, key: str) -> None:
    if not _are_offsets([edge for item in items for edge in (item.start, item.end)], text):
        raise RecordError(f'the offsets in "{key}" are out of order or outside the text')


def _nearby(name: object, source: Source) -> str | None:
    """A record may point to a picture for a report to copy, but only under the current folder or its own."""
    if not name:
        return None
    path, folders = Path(records.text_of(name, "image")), (Path.cwd(), Path(source.name).resolve().parent)
    if not os.path.exists(path) and os.path.exists(folders[1] / path):  # noqa: PTH110 (Path raises for a long name)
        path = folders[1] / path  # They were moved together.
    return str(path) if any(map(path.resolve().is_relative_to, folders)) else None


def read_layout(document: Document, layout: Record, source: Source) -> None:
    document.source = layout["source"] and records.text_of(layout["source"], "source")
    for number, start, width, height, image in (Page(**page) for page in layout["pages"]):
        size = records.number_or_none(width), records.number_or_none(height)
        document.pages.append(Page(int(number), int(start), *size, _nearby(image, source)))
    document.words = [
        PageWord(start, end, tuple(_box(*box) for box in boxes), records.number_or_none(confidence))
        for start, end, boxes, confidence in layout["words"]
    ]
    _check_order(document.words, document.text, "page_layout")


def _holds_spans(value: object, *keys: str) -> bool:
    """Otherwise the key is the record's own, as a tweet's "entities" is."""
    return value in (None, []) or (
        isinstance(value, list) and any(isinstance(one, dict) and one.keys() >= set(keys) for one in value)
    )


def to_document(record: Record, source: Source) -> Document:
    document = records.start_document(record, "token_offsets", "page_layout")
    if source.options.ignore_labels:
        if _holds_spans(record.get("entities"), "start", "label"):
            document.meta.pop("entities", None)
    elif _holds_spans(record.get("entities"), "start"):
        document.entities = [_entity(one, document.text) for one in document.meta.pop("entities", None) or ()]
    else:
        source.notes['records whose "entities" are not spans, and so were not read as labels'] += 1
    if _holds_spans(record.get("repairs"), "start"):
        document.repairs = [from_json(Repair, one) for one in document.meta.pop("repairs", None) or ()]
    if record.get("language") and isinstance(record["language"], str):
        document.language = document.meta.pop("language")
    if record.get("breaks") and _are_offsets(record["breaks"], document.text):
        document.breaks = document.meta.pop("breaks")
    _check_order(document.repairs, document.text, "repairs")
    if "token_offsets" in record:
        document.sentences = [[Token(*token) for token in tokens] for tokens in record["token_offsets"]]
        _check_order(chain.from_iterable(document.sentences), document.text, "token_offsets")
    if "page_layout" in record:
        read_layout(document, record["page_layout"], source)
    return document


def _matches(record: Record) -> bool:
    entities = record.get("entities")
    return isinstance(entities, list) and any(
        isinstance(one, dict) and {"start", "label"} <= one.keys() for one in entities
    )


def _to_records(document: Document, notes: Notes) -> list[Record]:
    return [to_record(document)]


def _is_disposable(source: Source) -> bool:
    """Whether a file begins as a tagger's output does, or is named as JSON and has no record at all."""
    sample = records.sample(source)
    if not sample:
        return (
            source.suffix in (".jsonl", ".ndjson")
            and "{" not in source.text_head
            and source.encoding is not None
        )
    if not all(isinstance(record.get("entities"), list) for record in sample):
        return False
    entities = [one for record in sample for one in record["entities"]]
    return bool(entities) and all(isinstance(one, dict) and one.get("confidence") for one in entities)


_PARTS = _matches, to_document, _to_records
_TRAITS: dict[str, Any] = {"has_columns": True, "is_disposable": _is_disposable}
FORMAT = records.record_format("jsonl", (".jsonl", ".ndjson"), *_PARTS, **_TRAITS)
ARRAY_FORMAT = records.record_format("json", (".json",), *_PARTS, as_array=True, **_TRAITS)


def is_ours(source: Source) -> bool:
    return any(map(_matches, records.sample(source)))
