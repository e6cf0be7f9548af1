"""Recognising a file's pages. They are cached, so that a long job resumes, and those that fail are named."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING
from weakref import WeakSet

from gritner.errors import option
from gritner.formats import tesseract
from gritner.formats.pages import scans
from gritner.formats.pages.builder import PageBuilder
from gritner.formats.pages.scans import Reading
from gritner.formats.pages.tsv import Row, add_rows
from gritner.formats.source import Source
from gritner.progress import log
from gritner.storage import cache_path, replacing

if TYPE_CHECKING:
    from PIL.Image import Image

_METHOD_VERSION = 4  # Raise it when a page would be read differently.
_reported: WeakSet[Source] = WeakSet()  # A folder's scans are read twice: ahead of their turn, and in it.


class Recogniser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._empty: list[int] = []
        self._illegible: list[int] = []
        self._may_be_fraktur = False
        self._wanted: dict[str, None] = {}

    @cached_property
    def _pack(self) -> str | None:
        """None if each page's language is to be detected, which starts from English."""
        pack = tesseract.pack_for(self._source.options.language or "en")
        return pack if self._source.options.language else None

    @cached_property
    def _key(self) -> tuple[object, ...]:
        with self._source.path().open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return digest, self._pack, *sorted(tesseract.installed_packs()), tesseract.version(), _METHOD_VERSION

    def job(self, page: int, draw: Callable[[], "Image"]) -> Callable[[], Reading]:
        """The page is drawn now, unless it is in the cache. The function returned may run in any thread."""
        pack = self._pack
        # What came through a pipe or a request leaves no trace.
        saved = None if self._source.is_pipe else cache_path("pages", *self._key, page).with_suffix(".json")
        if saved:
            with suppress(FileNotFoundError):
                known = Reading(*json.loads(saved.read_bytes()))
                return lambda: known
        image = draw()

        def recognise() -> Reading:
            try:
                reading = scans.best_reading(image, pack)
            except tesseract.RecognitionError as error:
                raise self._source.error(f"page {page}: {error}") from error
            if saved:
                saved.parent.mkdir(0o700, parents=True, exist_ok=True)  # It holds the user's text.
                with replacing(saved) as draft:
                    draft.write_text(json.dumps(reading))
            return reading

        return recognise

    def add(
        self, builder: PageBuilder, page: int, reading: Reading, words: Sequence[Row], scale: float = 1
    ) -> None:
        """These words of a scanned page. Gibberish is left out, since a tagger would find names in it."""
        if reading.wanted:
            self._wanted[reading.wanted] = None
        if not words:
            self._empty.append(page)
        elif scans.confidence(words) < scans.SURE:
            self._may_be_fraktur |= reading.pack in scans.FRAKTUR_PACKS and not scans.fraktur_pack(
                reading.pack
            )
        if words and not scans.is_legible(words):
            self._illegible.append(page)
            words = scans.sure_lines(words)
        add_rows(builder, words, partial(reading.stored, scale=scale))

    def report(self) -> None:
        if self._source in _reported:
            return
        _reported.add(self._source)
        if self._empty:
            log.warning("%s: no text was found on %s", self._source, pages_named(self._empty))
        if self._illegible:
            log.warning(
                "%s: OCR gave gibberish on %s, which was left out; check %s and the scan",
                *(self._source, pages_named(self._illegible), option("language")),
            )
        for language in self._wanted:
            log.warning("%s: it was read as English. %s", self._source, tesseract.missing_pack(language))
        if self._may_be_fraktur:
            log.warning("%s: if this is set in Fraktur, `apt install tesseract-ocr-frk` helps", self._source)


def pages_named(numbers: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return "page" + "s" * (len(numbers) > 1) + " " + ", ".join("-".join(map(str, run)) for run in runs)
