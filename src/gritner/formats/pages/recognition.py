"""Recognising pages with Tesseract. Each result is cached, so that a long job resumes."""

import hashlib
import io
from collections.abc import Callable
from typing import TYPE_CHECKING

from gritner.formats import tesseract
from gritner.formats.pages.tsv import Row, parse_row
from gritner.formats.source import Source
from gritner.storage import cache_path, replacing

if TYPE_CHECKING:
    from PIL.Image import Image


class Recogniser:
    def __init__(self, source: Source) -> None:
        self._source, self._pack = source, tesseract.pack_for(source.options.language)
        with source.path().open("rb") as file:
            self._key = hashlib.file_digest(file, "sha256").hexdigest(), self._pack, tesseract.version()

    def job(self, page: int, draw: Callable[[], "Image"]) -> Callable[[], list[Row]]:
        """The page is drawn now, unless it is in the cache. The function returned may run in any thread."""
        saved = cache_path("pages", *self._key, page).with_suffix(".tsv")
        image = None if saved.exists() else draw()

        def recognise() -> list[Row]:
            if image:
                picture = io.BytesIO()
                image.save(picture, "TIFF", dpi=image.info.get("dpi", (0, 0)))
                try:
                    table = tesseract.recognize(picture.getvalue(), self._pack)
                except tesseract.RecognitionError as error:
                    raise self._source.error(f"page {page}: {error}") from error
                saved.parent.mkdir(0o700, parents=True, exist_ok=True)  # It holds the user's text.
                with replacing(saved) as draft:
                    draft.write_text(table, "utf-8")
            return [parse_row(line.split("\t")) for line in saved.read_text("utf-8").split("\n")[1:] if line]

        return recognise
