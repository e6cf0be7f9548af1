"""Prodigy's JSONL."""

from itertools import chain

from gritner.document import Document, overlapping
from gritner.formats import records
from gritner.formats.notes import Notes
from gritner.formats.records import Record
from gritner.formats.source import Source
from gritner.formats.spans import fitted_sentences, outermost


def _matches(record: Record) -> bool:
    return "text" in record and (isinstance(record.get("spans"), list) or "_input_hash" in record)


def _to_document(record: Record, source: Source) -> Document:
    document = records.start_document(record, "spans", "tokens")
    answers = [span.get("answer") for span in record.get("spans") or () if isinstance(span, dict)]
    if (
        record.get("answer", "accept") != "accept"
        and "accept" not in answers
        and not source.options.ignore_labels
    ):
        raise records.Unlabelled("records left out, because they were rejected or ignored")
    for span in () if source.options.ignore_labels else record.get("spans") or ():
        if span.get("answer", record.get("answer", "accept")) == "accept":
            details = {key: value for key, value in span.items() if key not in ("token_start", "token_end")}
            start, end, label = span["start"], span["end"], span["label"]
            records.add_span(document, start, end, label, source.notes, span.get("text"), details)
        else:
            source.notes["spans left out, because they were rejected or ignored"] += 1
    return document


def _to_records(document: Document, notes: Notes) -> list[Record]:
    """With tokens, since Prodigy refuses a span that its own tokenizer would cut."""
    text, entities = document.text, outermost(document.entities, notes)
    tokens = list(chain.from_iterable(fitted_sentences(document, entities)))
    spans = []
    for entity in entities:
        covered = overlapping(tokens, entity.start, entity.end)
        place = {
            "start": entity.start,
            "end": entity.end,
            "token_start": covered.start,
            "token_end": covered.stop - 1,
        }
        spans.append(records.details_of(entity) | place | {"text": entity.text, "label": entity.label})
    listed = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": number,
            "ws": text[end : end + 1].isspace(),
        }
        for number, (start, end) in enumerate(tokens)
    ]
    return [records.with_meta(document, {"id": document.id, "text": text, "tokens": listed, "spans": spans})]


FORMAT = records.record_format("prodigy", (".jsonl",), _matches, _to_document, _to_records)
