"""PDF: each page's text layer, and by OCR what that lacks. Boxes are in points, on the page as displayed."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gritner.document import Document
from gritner.formats import tesseract
from gritner.formats.base import Format
from gritner.formats.pages.builder import PageBuilder, Piece
from gritner.formats.pages.geometry import Edges, Size
from gritner.formats.pages.recognition import Recogniser, pages_named
from gritner.formats.pages.scans import SURE, Reading, confidence, sure_lines
from gritner.formats.pages.tsv import add_rows
from gritner.formats.source import Source
from gritner.parallel import ordered_map, usable_cores
from gritner.progress import log, track

if TYPE_CHECKING:
    from PIL.Image import Image

    from gritner.formats.pages.pdf_text import Passage

DPI, MAX_PIXELS = 300, 60_000_000


class _Page(NamedTuple):
    size: Size
    passages: list["Passage"]
    is_scan: bool  # It is mostly pictures, so they are expected to hold text.
    reading: Reading | None = None


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(source.path())) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise source.error("this PDF is encrypted; save a copy without a password") from error
        raise source.error("this PDF is damaged; fetch or export it again") from error


def picture(source: Source, page: int) -> "Image":
    from gritner.formats.pages.pdf_pictures import drawn

    with _opened(source) as pdf:
        _open_form(pdf)
        return drawn(pdf[page - 1], DPI / 2, MAX_PIXELS)


def _open_form(pdf: Any) -> None:
    """Told of an XFA form, the library only gives advice on compiling it. Its plain fields are read."""
    from pypdfium2 import raw

    if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()


def page_count(source: Source) -> int:
    with _opened(source) as pdf:
        return len(pdf)


def _boxes(passages: list["Passage"]) -> Iterator[Edges]:
    return (passage.displayed(word.edges) for passage in passages for word in passage.words())


def _jobs(source: Source, recogniser: Recogniser) -> Iterator[Callable[[], _Page]]:
    """PDFium is not thread-safe, so all of its work is done here, and only Tesseract's in the jobs."""
    from gritner.formats.pages.pdf_pictures import Pictures, drawn
    from gritner.formats.pages.pdf_text import passages_of

    def finish(page: _Page, job: Callable[[], Reading] | None) -> _Page:
        return page._replace(reading=job()) if job else page

    unread = []
    with _opened(source) as pdf:
        _open_form(pdf)
        for number, page in enumerate(pdf, 1):
            with closing(page):
                passages, job = passages_of(page), None
                pictures = Pictures(page, sum(1 for passage in passages for _ in passage.words()))
                if pictures.hold_unread_text(_boxes(passages)):
                    if passages and not tesseract.is_installed():
                        unread.append(number)
                    else:
                        job = recogniser.job(
                            number, partial(drawn, page, DPI, MAX_PIXELS, is_bare=bool(passages))
                        )
                yield partial(finish, _Page(page.get_size(), passages, pictures.fill_page), job)
    if unread:
        log.warning(
            "%s: the pictures on %s seem to hold text. %s", source, pages_named(unread), tesseract.MISSING
        )


def _add_text(builder: PageBuilder, passage: "Passage", paragraphs: slice) -> None:
    for lines in passage.paragraphs[paragraphs]:
        builder.paragraph()
        for line in lines:
            cells = [[Piece(*word) for word in cell.words] for cell in line]
            builder.row(cells, passage.displayed if passage.quarters else None)


def _add_page(builder: PageBuilder, recogniser: Recogniser, number: int, page: _Page) -> None:
    """What OCR found goes where its picture lies, but for the words that the text layer has too."""
    from gritner.formats.pages.pdf_pictures import unknown_words

    reading, above = page.reading or Reading("", page.size), 0
    scale = page.size[0] / reading.stored_size[0]
    place = partial(reading.stored, scale=scale)
    words = unknown_words(seen := reading.words(), place, _boxes(page.passages))
    is_scan = not page.passages or (page.is_scan and len(words) > 0.9 * len(seen))
    if not is_scan and confidence(words) < SURE:  # A map, a chart or a photograph.
        words = sure_lines(words)
    if words and words[0].edges and page.passages:
        main, top = page.passages[0], place(words[0].edges)[1]
        tops = (main.displayed(lines[0][0].edges)[1] for lines in main.paragraphs)
        above = next((at for at, one in enumerate(tops) if one > top), len(main.paragraphs))
        _add_text(builder, main, slice(above))
    if is_scan:
        recogniser.add(builder, number, reading, words, scale)
    else:
        add_rows(builder, words, place)
    for passage in page.passages:
        _add_text(builder, passage, slice(above, None))
        above = 0


def read(source: Source) -> Iterator[Document]:
    builder, recogniser = PageBuilder(source), Recogniser(source)
    pages = ordered_map(lambda job: job(), _jobs(source, recogniser), usable_cores())
    for number, page in enumerate(track(pages, "Reading", "pages"), 1):
        builder.page([round(side, 2) for side in page.size], source.identity()["source"])
        _add_page(builder, recogniser, number, page)
    recogniser.report()
    yield builder.document()


def is_pdf(source: Source) -> bool:
    return source.head.lstrip().startswith(b"%PDF-")


FORMAT = Format("pdf", (".pdf",), is_pdf, read)
