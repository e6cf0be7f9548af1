"""One self-contained HTML page: the text with its entities and repairs, beside the scans with their boxes."""

import base64
import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count
from typing import Any, NamedTuple

from gritner.document import Document, Entity, Page, overlapping
from gritner.errors import InputError
from gritner.formats.base import Format, Notes
from gritner.formats.pages import images, pdf
from gritner.formats.source import ReadOptions, Source
from gritner.formats.spans import outermost
from gritner.formats.spreadsheet import boxes_by_line
from gritner.report.pages import rendered

MAX_PICTURES = 300  # Each adds about 200 KB.
PICTURE_SIZE = (1200, 2400)
_HUES = {"PER": 205, "LOC": 135, "ORG": 35, "MISC": 290}


class _Run(NamedTuple):
    text: str
    meant: str | None = None
    entity: Entity | None = None


def _runs(document: Document, start: int, end: int, entities: list[Entity]) -> Iterator[_Run]:
    for entity in [*entities, None]:
        until = entity.start if entity else end
        for repair in document.repairs[overlapping(document.repairs, start, until)]:
            if start <= repair.start and repair.end <= until:
                yield _Run(document.text[start : repair.start])
                yield _Run(document.text[repair.start : repair.end], repair.text)
                start = repair.end
        yield _Run(document.text[start:until])
        if entity:
            yield _Run(entity.text, entity.correction, entity)
            start = entity.end


def _picture(page: Page, notes: Notes) -> tuple[str, tuple[int, int]] | None:
    try:
        with closing(Source(page.image or "", ReadOptions())) as source:
            image = (pdf if pdf.is_pdf(source) else images).picture(source, page.number)
    except InputError:
        notes["page pictures that could not be read"] += 1
        return None
    size, content = image.size, io.BytesIO()
    image.thumbnail(PICTURE_SIZE)
    image.save(content, "JPEG", quality=60)
    return base64.b64encode(content.getvalue()).decode(), size


def _sheets(documents: Iterable[Document], notes: Notes) -> Iterator[dict[str, Any]]:
    """One for each page, or for each document that has no pages."""
    pictures = count(1)
    for number, document in enumerate(documents):
        entities, pages = outermost(document.entities, notes), document.pages or [Page(0, 0)]
        boxes = defaultdict(list)
        for entity in entities:
            for box in boxes_by_line(entity.boxes):
                boxes[box.page].append((entity, box))
        start = 0
        for page, end in zip(pages, [*(one.start for one in pages[1:]), len(document.text)], strict=True):
            own = [entity for entity in entities[overlapping(entities, start, end)] if entity.start >= start]
            end = max(start, end, *(entity.end for entity in own[-1:]))
            is_shown = page.image is not None and next(pictures) <= MAX_PICTURES
            notes[f"page pictures left out after the first {MAX_PICTURES}"] += (
                bool(page.image) and not is_shown
            )
            picture, size = (_picture(page, notes) if is_shown else None) or (None, (0, 0))
            yield {
                "number": number,
                "title": f"{document.id}" + (f", page {page.number}" if len(pages) > 1 else ""),
                "runs": _runs(document, start, end, own),
                "picture": picture,
                "size": (page.width or size[0], page.height or size[1]),
                "boxes": boxes[page.number],
            }
            start = end


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield from rendered("entities.html", "entities.js", sheets=_sheets(documents, notes), hue=hue)


def hue(label: str) -> int:
    return _HUES.get(label) or zlib.crc32(label.encode(errors="replace")) % 360


FORMAT = Format("html", (".html", ".htm"), write=write)
