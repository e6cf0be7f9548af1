"""W3C Web Annotations, as the AnnotationPage that a IIIF viewer loads."""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from PIL import Image

from gritner.document import Box, Document, Entity, Page
from gritner.formats.notes import Notes
from gritner.formats.provenance import file_of
from gritner.formats.spreadsheet import boxes_by_line
from gritner.linking.exports import CANVAS
from gritner.linking.register import is_address, ref_of

_CONTEXT_CHARACTERS = 32


def _identifier(*parts: object) -> str:
    """The same in every run, so that a viewer's store can replace an annotation."""
    return uuid.uuid5(uuid.NAMESPACE_URL, ascii(parts)).urn


def _address(text: str) -> str:
    return quote(text, errors="replace")


class _Canvas:
    def __init__(self, document: Document, page: Page) -> None:
        file = file_of(document) or str(document.id)
        if isinstance(template := document.meta.get(CANVAS), str):
            self.address = template.replace("{name}", _address(PurePath(file).stem)).replace(
                "{page}", str(page.number)
            )
        else:
            self.address = _address(page.image or file) + (
                f"?page={page.number}" if len(document.pages) > 1 else ""
            )
        self._scale = 1.0  # A canvas is measured in the scan's pixels, and ALTO often is not.
        if page.image and page.width:
            with suppress(OSError, Image.DecompressionBombError), Image.open(page.image) as picture:
                self._scale = picture.width / page.width if getattr(picture, "n_frames", 1) == 1 else 1.0

    def region(self, box: Box) -> dict[str, Any]:
        left, top, right, bottom = (max(round(edge * self._scale), 0) for edge in box[1:])
        value = f"xywh={left},{top},{max(right - left, 1)},{max(bottom - top, 1)}"
        selector = {
            "type": "FragmentSelector",
            "conformsTo": "http://www.w3.org/TR/media-frags/",
            "value": value,
        }
        return {"type": "SpecificResource", "source": self.address, "selector": selector}


def _passage(document: Document, entity: Entity) -> dict[str, Any]:
    before = document.text[max(entity.start - _CONTEXT_CHARACTERS, 0) : entity.start]
    after = document.text[entity.end : entity.end + _CONTEXT_CHARACTERS]
    quotation = {"type": "TextQuoteSelector", "exact": entity.text, "prefix": before, "suffix": after}
    position = {"type": "TextPositionSelector", "start": entity.start, "end": entity.end}
    return {
        "type": "SpecificResource",
        "source": _address(str(document.id)),
        "selector": [quotation, position],
    }


def _bodies(entity: Entity) -> Iterator[dict[str, Any]]:
    def textual(purpose: str, value: str) -> dict[str, Any]:
        return {"type": "TextualBody", "purpose": purpose, "value": value, "format": "text/plain"}

    yield textual("describing", entity.normalized or entity.text)
    yield textual("tagging", entity.label)
    if ref := ref_of(entity):
        linked = {"type": "SpecificResource", "purpose": "identifying", "source": ref}
        yield linked if is_address(ref) else textual("identifying", ref)


def _annotations(position: int, document: Document) -> Iterator[dict[str, Any]]:
    canvases = {page.number: _Canvas(document, page) for page in document.pages}
    for at, entity in enumerate(document.entities):
        regions = [
            canvases[box.page].region(box) for box in boxes_by_line(entity.boxes) if box.page in canvases
        ]
        yield {
            "id": _identifier(position, document.id, at, entity.start, entity.end),
            "type": "Annotation",
            "motivation": "tagging",
            "body": list(_bodies(entity)),
            "target": regions if len(regions) > 1 else regions[0] if regions else _passage(document, entity),
        }


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    items = chain.from_iterable(_annotations(at, document) for at, document in enumerate(documents))
    yield '{"@context": "http://www.w3.org/ns/anno.jsonld", "type": "AnnotationPage", "items": ['
    identifier = ""
    for item in items:
        yield (",\n" if identifier else "\n") + json.dumps(item, ensure_ascii=False)
        identifier = _identifier(identifier, item["id"])
    yield f'\n], "id": "{identifier or _identifier()}"}}\n'
