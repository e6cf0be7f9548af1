"""One self-contained HTML page: a list of names, and the text of each page beside its scan."""

import base64
from collections.abc import Iterable, Iterator

from gritner.document import Document, Entity, Page
from gritner.errors import InputError
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.spans import in_order
from gritner.report.pages import rendered
from gritner.report.pictures import small_picture
from gritner.report.sheets import View, mark_view, share, sheet_view, sheets_of, starting_on

MAX_PICTURES = 300  # Each adds about 100 KB.


class Pictures:
    """The bytes of each are given once, although the articles of a newspaper share their pages."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._views: dict[tuple[str | None, int], View] = {}

    def read(self, page: Page) -> None:
        if (page.image, page.number) in self._views:
            return
        if len(self._views) == MAX_PICTURES:
            self._notes[f"page pictures left out after the first {MAX_PICTURES}"] += 1
            return
        try:
            content, (width, height) = small_picture(page)
        except InputError:
            self._notes["page pictures that could not be read"] += 1
            return
        self._views[page.image, page.number] = {
            "picture": str(len(self._views)),
            "size": [page.width or width, page.height or height],
            "webp": base64.b64encode(content).decode(),
        }

    def view(self, page: Page) -> View:
        self.read(page)
        known = self._views.get((page.image, page.number), {})
        view = dict(known)
        known.pop("webp", None)
        return view


def _mark(document: Document, entity: Entity, page: Page | None) -> View:
    boxes = [box for box in entity.boxes if page and box.page == page.number]
    more = {"confidence": share(entity.confidence), "group": entity.group, "ref": entity.ref}
    more = {key: value for key, value in more.items() if value is not None}
    return mark_view(document.text, entity.start, entity.end, entity.label, entity.normalized, boxes, **more)


def sheet_views(documents: Iterable[Document], pictures: Pictures) -> Iterator[View]:
    """What browser.js shows. The first sheet with a picture holds its bytes."""
    for document in documents:
        entities = in_order(document.entities)
        for sheet in sheets_of(document):
            marks = [_mark(document, entity, sheet.page) for entity in entities[starting_on(sheet, entities)]]
            view = sheet_view(sheet, document.text, document.repairs, marks, None)
            yield view | pictures.view(sheet.page) if sheet.page and sheet.page.image else view


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    scripts = "report/viewer.js", "report/browser.js", "report/entities.js"
    yield from rendered("report/entities.html", *scripts, sheets=sheet_views(documents, Pictures(notes)))


FORMAT = Format("html", (".html", ".htm"), write=write)
