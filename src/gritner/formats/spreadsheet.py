"""CSV for people, with one row a mention."""

from collections.abc import Iterable, Iterator, Sequence

from gritner.document import Box, Document, Entity
from gritner.formats.base import Format, Notes, is_placeholder
from gritner.formats.csv_rows import BYTE_ORDER_MARK, csv_lines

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
    return document.source or document.id, entity.page, box, *found, document.id, entity.start, entity.end


def write_mentions(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield f"{BYTE_ORDER_MARK}file,page,box,text,normalized,type,confidence,context,document,start,end\r\n"
    for document in documents:
        yield csv_lines(_mention(document, entity) for entity in document.entities)


FORMAT = Format("csv", (".csv",), write=write_mentions, is_disposable=is_placeholder)
