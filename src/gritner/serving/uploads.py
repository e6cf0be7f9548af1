"""Reading a file that was posted to the server. Nothing of it outlasts the request."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from starlette.exceptions import HTTPException

from gritner.document import Document
from gritner.errors import GritnerError, InputError
from gritner.formats import registry
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.options import ReadOptions
from gritner.formats.pages import images, pdf
from gritner.formats.source import Source
from gritner.formats.streams import suffix_of
from gritner.report.entities import Pictures

MAX_SCAN_PAGES = 50
_SCANS = {pdf.FORMAT.name: pdf, images.FORMAT.name: images}
# These name no other file, and hold none.
_TEXTS = (
    "text",
    "docx",
    "html",
    "markdown",
    "tei",
    "alto",
    "page",
    "hocr",
    "tesseract",
    "conll",
    "table",
    "excel",
    "jsonl",
)


@contextmanager
def _posted(content: bytes, name: str, reading: ReadOptions) -> Iterator[tuple[Source, Format]]:
    suffix = suffix_of(name) if suffix_of(name) in registry.READABLE_SUFFIXES else ""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"upload{suffix}")).write_bytes(content)
        with closing(Source(str(path), reading)) as source:
            source.is_pipe = True  # So its text stays out of the cache.
            try:
                yield source, registry.format_of(source)
            except InputError as error:
                raise GritnerError(error.problem.replace(str(source.path()), "the file")) from error


def _scan(source: Source, format: Format) -> Document:
    if (pages := _SCANS[format.name].page_count(source)) > MAX_SCAN_PAGES:
        raise HTTPException(413, f"A scan may have up to {MAX_SCAN_PAGES} pages, not {pages:,}.")
    [document] = _SCANS[format.name].read(source)
    return document


def _bare(document: Document, id: str | int, image: str | None = None) -> Document:
    pages = [page._replace(image=image) for page in document.pages]
    return replace(document, id=id, source=None, entities=[], pages=pages)


def read_scan(content: bytes, language: str | None) -> Document:
    with _posted(content, "", ReadOptions(language=language)) as (source, format):
        if format.name not in _SCANS:
            raise GritnerError("This is neither a picture nor a PDF. Send its text to /tag.")
        return _bare(_scan(source, format), 0)


def read_for_page(
    content: bytes, name: str, language: str | None, max_characters: int
) -> tuple[list[Document], Pictures]:
    """The documents in a file that was dropped on the server's page, and the pictures of their pages.

    Without a name, it is text that was typed there.
    """
    pictures, documents, size = Pictures(Notes()), [], 0
    reading = ReadOptions(from_=None if name else "text", language=language, ignore_labels=True)
    with _posted(content, name, reading) as (source, format):
        if format.name in _SCANS:
            document = _bare(_scan(source, format), name, str(source.path()))
            for page in document.pages:  # While the file is still there.
                pictures.read(page)
            return [document], pictures
        if format.name not in _TEXTS or not format.read:
            raise GritnerError(f"This page does not take {format.name} files. Use: gritner tag")
        for number, document in enumerate(format.read(source), 1):
            if (size := size + len(document.text) + 1) > max_characters:
                raise HTTPException(
                    413, f"A text may have up to {max_characters:,} characters. Use: gritner tag"
                )
            documents.append(_bare(document, f"{name}#{number}"))
    return [_bare(documents[0], name or "Your text")] if len(documents) == 1 else documents, pictures
