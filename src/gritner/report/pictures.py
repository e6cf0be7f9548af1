"""The picture of a page, for a browser."""

import io
import threading
from contextlib import closing
from typing import TYPE_CHECKING

from gritner.document import Page
from gritner.formats.options import ReadOptions
from gritner.formats.pages import images, pdf
from gritner.formats.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

SMALL_SIZE = (1200, 2400)
LARGE_SIZE = (4000, 6000)
_ONE_AT_A_TIME = threading.Lock()  # PDFium must not be entered by two threads.


def _picture(page: Page) -> "Image":
    with _ONE_AT_A_TIME, closing(Source(page.image or "", ReadOptions())) as source:
        return (pdf if pdf.is_pdf(source) else images).picture(source, page.number)


def small_picture(page: Page) -> tuple[bytes, tuple[int, int]]:
    """WebP, and the size of the original. Print stays sharp in four greys, at a third of a JPEG's size."""
    from PIL import ImageOps

    image, content = _picture(page), io.BytesIO()
    size = image.size
    image.thumbnail(SMALL_SIZE)
    greys = ImageOps.autocontrast(image.convert("L"), (0, 10)).point(lambda value: round(value / 85) * 85)
    greys.save(content, "WEBP", lossless=True, quality=30, method=2)
    return content.getvalue(), size


def large_picture(page: Page) -> bytes:
    """JPEG, fine enough to check a letter in."""
    image, content = _picture(page), io.BytesIO()
    image.thumbnail(LARGE_SIZE)
    image.save(content, "JPEG", quality=80)
    return content.getvalue()
