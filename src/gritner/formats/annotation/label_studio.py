"""Label Studio's JSON tasks, and its JSON-MIN export."""

from typing import Any

from gritner.document import Document
from gritner.formats import records
from gritner.formats.base import Notes
from gritner.formats.records import Record, RecordError
from gritner.formats.source import Source

PICKED_BY = "picked_by"  # In the data of a task from `sample` or `audit`: that command's name.
IS_UNCHECKED = "is_unchecked"  # In such a task's `meta`, if nobody has submitted it.


def _is_region(value: Any) -> bool:
    return isinstance(value, dict) and "labels" in value and "start" in value


def _flat_regions(record: Record) -> dict[str, list[Any]]:
    return {
        key: value for key, value in record.items() if isinstance(value, list) and any(map(_is_region, value))
    }


def _matches(record: Record) -> bool:
    is_task = isinstance(record.get("data"), dict) and "text" not in record
    return is_task or "annotation_id" in record or bool(_flat_regions(record))


def _submitted(task: Record) -> list[Record]:
    annotations = task.get("annotations") or task.get("completions") or ()
    return [one for one in annotations if not one.get("was_cancelled")]


def _regions(task: Record, notes: Notes) -> list[Record]:
    """Those of the ground truth or the last annotation, or failing that, of the last prediction."""
    kept = _submitted(task)
    notes["earlier annotations of the same task not read"] += max(len(kept) - 1, 0)
    kept.sort(key=lambda one: bool(one.get("ground_truth")))
    kept = kept or [one for one in task.get("predictions") or () if isinstance(one, dict)]
    results = kept[-1]["result"] if kept else []
    regions = [one["value"] | {"score": one.get("score")} for one in results if _is_region(one.get("value"))]
    notes["results other than spans, such as relations, not read"] += len(results) - len(regions)
    return regions


def _to_document(record: Record, source: Source) -> Document:
    if isinstance(data := record.get("data"), dict):
        strings = [key for key, value in data.items() if isinstance(value, str)]
        if "text" not in data and len(strings) != 1:
            raise RecordError(f'a task\'s data needs the key "text", but this one has {list(data)[:10]}')
        key = "text" if "text" in data else strings[0]
        name = data.get("id", record.get("id"))
        document = Document(records.text_of(data[key]), name, meta=records.other_fields(data, key))
        regions = _regions(record, source.notes)
        if PICKED_BY in data:
            document.meta[IS_UNCHECKED] = not _submitted(record)
    else:
        document = records.start_document(record, *_flat_regions(record))
        regions = [region for listed in _flat_regions(record).values() for region in listed]
    for region in () if source.options.ignore_labels else regions:
        confidence = records.number_or_none(region.get("score"))
        for label in region["labels"]:
            start, end, quoted = region["start"], region["end"], region.get("text")
            if isinstance(quoted, str) and quoted not in document.text:
                quoted = quoted.replace("\\n", "\n")  # As Label Studio saves a line break in a selection.
            records.add_span(document, start, end, label, source.notes, quoted, confidence=confidence)
    return document


def _to_records(document: Document, notes: Notes) -> list[Record]:
    results = [
        {
            "id": f"entity-{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": entity.start,
                "end": entity.end,
                "text": entity.text,
                "labels": [entity.label],
            },
            **({} if entity.confidence is None else {"score": entity.confidence}),
        }
        for number, entity in enumerate(document.entities, 1)
    ]
    task: Record = {"data": records.with_meta(document, {"text": document.text, "id": document.id})}
    if any("score" in result for result in results) or document.meta.get(IS_UNCHECKED):
        task["predictions"] = [{"model_version": "gritner", "result": results}]
    elif results or PICKED_BY in document.meta:
        task["annotations"] = [{"result": results}]
    return [task]


FORMAT = records.record_format("label-studio", (".json",), _matches, _to_document, _to_records, as_array=True)
