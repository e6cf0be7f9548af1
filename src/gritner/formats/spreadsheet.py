"""CSV for people, with one row a mention."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence

from gritner.document import Box, Document, Entity
from gritner.formats.base import Format, is_placeholder
from gritner.formats.csv_rows import BYTE_ORDER_MARK, csv_lines
from gritner.formats.fields import beside
from gritner.formats.limits import MAX_PASSED_COLUMNS
from gritner.formats.notes import Notes
from gritner.formats.provenance import FILE, file_of, own_fields

HEADINGS = "file,page,box,text,normalized,type,confidence,context,document,start,end,group,ref"
CONTEXT_CHARACTERS = 60


def boxes_by_line(boxes: Iterable[Box]) -> list[Box]:
    merged: list[Box] = []
    for box in boxes:
        if (
            merged
            and (last := merged[-1]).page == box.page
            and last.top < (box.top + box.bottom) / 2 < last.bottom
        ):
            box = Box(box.page, *map(min, last[1:3], box[1:3]), *map(max, last[3:], box[3:]))
            merged.pop()
        merged.append(box)
    return merged


def _mention(document: Document, entity: Entity) -> Sequence[object]:
    box = "; ".join(" ".join(f"{edge:g}" for edge in box[1:]) for box in boxes_by_line(entity.boxes))
    first, last = max(entity.start - CONTEXT_CHARACTERS, 0), entity.end + CONTEXT_CHARACTERS
    before, after = document.text[first : entity.start], document.text[entity.end : last]
    before = before.partition(" ")[2] if first else before
    after = after.rpartition(" ")[0] if last < len(document.text) else after
    spelling = entity.normalized or entity.text
    found = entity.text, spelling, entity.label, entity.confidence, before + entity.text + after
    place = document.id, entity.start, entity.end
    return file_of(document) or document.id, entity.page, box, *found, *place, entity.group, entity.ref


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def write_mentions(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    """Any document may bring a field of its own, so the rows wait in a file until the header is known."""
    ours, others = dict.fromkeys(HEADINGS.split(","), ...), dict[str, None]()
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for document in documents:
            if not document.entities:
                continue
            fields = beside(ours, own_fields(document))
            new = [key for key in fields if key not in ours and key not in others and key != FILE]
            room = MAX_PASSED_COLUMNS - len(others)
            others |= dict.fromkeys(new[:room])
            notes[f"fields left out, past the limit of {MAX_PASSED_COLUMNS:,} columns"] += len(new[room:])
            mentions = [_mention(document, entity) for entity in document.entities]
            print(json.dumps([mentions, [_cell(fields.get(key)) for key in others]]), file=waiting)
        yield BYTE_ORDER_MARK + HEADINGS + ("," + csv_lines([list(others)]) if others else "\r\n")
        waiting.seek(0)
        for mentions, cells in map(json.loads, waiting):
            yield csv_lines(row + cells + [None] * (len(others) - len(cells)) for row in mentions)


FORMAT = Format("csv", (".csv",), write=write_mentions, is_disposable=is_placeholder)
