"""Prodigy's JSONL."""

from itertools import chain

from gritner.document import Document, overlapping
from gritner.formats import records
from gritner.formats.base import Notes
from gritner.formats.records import Record
from gritner.formats.source import Source
from gritner.formats.spans import fitted_sentences, outermost


def _matches(record: Record) -> bool:
    return "text" in record and (isinstance(record.get("spans"), list) or "_input_hash" in record)


def _to_document(record: Record, source: Source) -> Document:
    document = records.start_document(record, "spans", "tokens")
    for span in () if source.options.ignore_labels else record.get("spans") or ():
        if span.get("answer", record.get("answer", "accept")) == "accept":
            records.add_span(
                document, span["start"], span["end"], span["label"], source.notes, span.get("text")
            )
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
        spans.append({**place, "text": entity.text, "label": entity.label})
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
