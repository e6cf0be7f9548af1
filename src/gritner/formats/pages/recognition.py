"""Recognising pages with Tesseract. The pages of a file are cached, so that a long job resumes."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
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
        # What came through a pipe or a request leaves no trace.
        saved = None if self._source.is_pipe else cache_path("pages", *self._key, page).with_suffix(".tsv")
        known = None
        with suppress(FileNotFoundError):
            known = saved.read_text("utf-8") if saved else None
        image = draw() if known is None else None

        def recognise() -> list[Row]:
            table = self._table(image, page) if image else known or ""
            if image and saved:
                saved.parent.mkdir(0o700, parents=True, exist_ok=True)  # It holds the user's text.
                with replacing(saved) as draft:
                    draft.write_text(table, "utf-8")
            return [parse_row(line.split("\t")) for line in table.split("\n")[1:] if line]

        return recognise

    def _table(self, image: "Image", page: int) -> str:
        picture = io.BytesIO()
        image.save(picture, "TIFF", dpi=image.info.get("dpi", (0, 0)), compression="packbits")
        try:
            return tesseract.recognize(picture.getvalue(), self._pack)
        except tesseract.RecognitionError as error:
            raise self._source.error(f"page {page}: {error}") from error
