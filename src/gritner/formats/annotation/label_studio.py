"""Label Studio's JSON tasks, and its JSON-MIN export."""

from typing import Any

from gritner.document import Document
from gritner.formats import jsonl, records
from gritner.formats.notes import Notes
from gritner.formats.records import Record, RecordError
from gritner.formats.source import Source

PICKED_BY = "picked_by"  # In the data of a task from `sample` or `audit`: that command's name.
IS_UNCHECKED = "is_unchecked"  # In such a task's `meta`, if nobody has submitted it.
_OURS = "gritner"  # The name of our predictions, and the key of what we add to a region's `meta`.
_UNCHECKED = "texts left out, because nobody has submitted their task"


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


def _results(task: Record, source: Source) -> list[Record]:
    """Those of the ground truth or the last annotation. Predictions count only in a file as we wrote it."""
    submitted = sorted(_submitted(task), key=lambda one: bool(one.get("ground_truth")))
    source.notes["earlier annotations of the same task not read"] += max(len(submitted) - 1, 0)
    if submitted:
        return list(submitted[-1]["result"])
    is_export = not task.keys().isdisjoint(("annotations", "completions"))
    predictions = task.get("predictions") or []
    if is_export or not all(
        isinstance(one, dict) and one.get("model_version") == _OURS for one in predictions
    ):
        raise records.Unlabelled(_UNCHECKED)
    return list(predictions[-1]["result"]) if predictions else []


def _region(result: Record) -> Record:
    """A span with all that is known of it. What we said of it holds only while it has not been moved."""
    meta = dict(result.get("meta") or {})
    ours = meta.pop(_OURS, {})
    is_unmoved = ours.get("text") == result["value"].get("text")
    return (
        (ours if is_unmoved else {})
        | ({"meta": meta} if meta else {})
        | result["value"]
        | {"score": result.get("score")}
    )


def _to_document(record: Record, source: Source) -> Document:
    if isinstance(data := record.get("data"), dict):
        strings = [key for key, value in data.items() if isinstance(value, str)]
        if "text" not in data and len(strings) != 1:
            raise RecordError(f'a task\'s data needs the key "text", but this one has {list(data)[:10]}')
        key = "text" if "text" in data else strings[0]
        name = data.get("id", record.get("id"))
        text = "" if data[key] is None else records.text_of(data[key])
        document = Document(text, name, meta=records.other_fields(data, key))
        results = [] if source.options.ignore_labels else _results(record, source)
        regions = [_region(one) for one in results if _is_region(one.get("value"))]
        source.notes["results other than spans, such as relations, not read"] += len(results) - len(regions)
        if PICKED_BY in data:
            document.meta[IS_UNCHECKED] = not _submitted(record)
    elif record.get("annotation_id", 0) in (None, "") and not source.options.ignore_labels:
        raise records.Unlabelled(_UNCHECKED)
    else:
        document = records.start_document(record, *_flat_regions(record))
        regions = [region for listed in _flat_regions(record).values() for region in listed]
    if "page_layout" in document.meta:
        jsonl.read_layout(document, document.meta.pop("page_layout"), source)
    for region in () if source.options.ignore_labels else regions:
        details = {key: value for key, value in region.items() if key not in ("labels", "score")}
        details["confidence"] = region.get("score")
        for label in region["labels"]:
            start, end, quoted = region["start"], region["end"], region.get("text")
            if isinstance(quoted, str) and quoted not in document.text:
                quoted = quoted.replace("\\n", "\n")  # As Label Studio saves a line break in a selection.
            records.add_span(document, start, end, label, source.notes, quoted, details)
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
            **(
                {"meta": {_OURS: {"text": entity.text} | details}}
                if (details := records.details_of(entity))
                else {}
            ),
        }
        for number, entity in enumerate(document.entities, 1)
    ]
    task: Record = {
        "data": records.with_meta(
            document, {"text": document.text, "id": document.id} | jsonl.layout_of(document)
        )
    }
    if any("score" in result for result in results) or document.meta.get(IS_UNCHECKED):
        task["predictions"] = [{"model_version": _OURS, "result": results}]
    elif results or PICKED_BY in document.meta:
        task["annotations"] = [{"result": results}]
    return [task]


FORMAT = records.record_format("label-studio", (".json",), _matches, _to_document, _to_records, as_array=True)
