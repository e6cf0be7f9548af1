"""PDF: each page's text layer, or else OCR. Boxes are in points, on the page as it is displayed."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.pages.builder import PageBuilder, Piece, around
from gritner.formats.pages.recognition import Recogniser
from gritner.formats.pages.tsv import Row, add_rows
from gritner.formats.source import Source
from gritner.parallel import ordered_map, usable_cores
from gritner.progress import track

if TYPE_CHECKING:
    from PIL.Image import Image

DPI, MAX_PIXELS = 300, 60_000_000
STAMP_WORDS = 40  # A scan may carry a few words of real text, such as a library's stamp.
_FINE = 100  # PDFium converts coordinates to whole numbers, so they are asked for in hundredths.
_LINE_END_HYPHEN = "\x02"
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")

_Lines = list[list[Piece]]
_Page = tuple[float, float, _Lines, list[Row]]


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


def _text_lines(page: Any) -> _Lines:
    import pypdfium2

    size = [round(_FINE * side) for side in page.get_size()]
    place = pypdfium2.PdfPosConv(page, (0, 0, *size, 0)).to_bitmap
    lines: _Lines = [[]]
    with closing(page.get_textpage()) as layer:
        codes = (pypdfium2.raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        for match in re.finditer(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?|\n", text):
            if match[0] != "\n":
                boxes = [layer.get_charbox(index, loose=True) for index in (match.start(), match.end() - 1)]
                corners = [edge / _FINE for box in boxes for edge in (*place(*box[:2]), *place(*box[2:]))]
                word = match[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                lines[-1].append(Piece(word.replace(_LINE_END_HYPHEN, "-"), around(corners)))
            if match[0][-1] in ("\n", _LINE_END_HYPHEN):
                lines.append([])
    return list(filter(None, lines))


def _needs_ocr(page: Any, lines: _Lines) -> bool:
    import pypdfium2

    words = [piece.text for line in lines for piece in line]
    if not words:
        return next(page.get_objects(), None) is not None
    if len(_UNMAPPED.findall(text := "".join(words))) > len(text) / 3:  # Its fonts do not say what they draw.
        return True
    if len(words) > STAMP_WORDS:
        return False
    kinds = pypdfium2.raw.FPDF_PAGEOBJ_IMAGE, pypdfium2.raw.FPDF_PAGEOBJ_TEXT
    modes = (pypdfium2.raw.FPDFTextObj_GetTextRenderMode(one) for one in page.get_objects(kinds[1:]))
    if pypdfium2.raw.FPDF_TEXTRENDERMODE_INVISIBLE in modes:  # An engine has read it already.
        return False
    bounds = [image.get_bounds() for image in page.get_objects(kinds[:1])]
    return (
        sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        > math.prod(page.get_size()) / 2
    )


def _drawn(page: Any, dpi: float) -> "Image":
    scale = min(dpi / 72, math.sqrt(MAX_PIXELS / math.prod(page.get_size())))
    image: Image = page.render(scale, grayscale=True).to_pil().copy()
    image.info["dpi"] = (72 * scale,) * 2
    return image


def picture(source: Source, page: int) -> "Image":
    with _opened(source) as pdf:
        return _drawn(pdf[page - 1], DPI / 2)


def page_count(source: Source) -> int:
    with _opened(source) as pdf:
        return len(pdf)


def _jobs(source: Source) -> Iterator[Callable[[], _Page]]:
    """PDFium is not thread-safe, so all of its work is done here, and only Tesseract's in the jobs."""
    recogniser = cache(lambda: Recogniser(source))

    def finish(size: tuple[float, float], lines: _Lines, job: Callable[[], list[Row]] | None) -> _Page:
        return (*size, [], job()) if job else (*size, lines, [])

    with _opened(source) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page):
                lines = _text_lines(page)
                job = (
                    recogniser().job(number, partial(_drawn, page, DPI)) if _needs_ocr(page, lines) else None
                )
                yield partial(finish, page.get_size(), lines, job)


def _add_lines(builder: PageBuilder, lines: _Lines) -> None:
    above = None
    for line in lines:
        edges = line[0].edges
        if edges and above and not 0 < edges[1] - above[1] < 1.7 * (edges[3] - edges[1]):
            builder.paragraph()
        builder.line(line)
        above = edges


def read(source: Source) -> Iterator[Document]:
    builder = PageBuilder(source)
    pages = ordered_map(lambda job: job(), _jobs(source), usable_cores())
    for width, height, lines, rows in track(pages, "Reading", "pages"):
        builder.page((round(width, 2), round(height, 2)), source.identity()["source"])
        _add_lines(builder, lines)
        if rows and rows[0].edges:
            add_rows(builder, rows, width / rows[0].edges[2])
    yield builder.document()


def is_pdf(source: Source) -> bool:
    return source.head.lstrip().startswith(b"%PDF-")


FORMAT = Format("pdf", (".pdf",), is_pdf, read)
