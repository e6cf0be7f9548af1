"""Having Tesseract read pictures of single lines, many to one process."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from gritner.formats import tesseract


class Word(NamedTuple):
    text: str
    confidence: float  # From 0 to 1.


def read_lines(images: Sequence[Image.Image], pack: str = "eng") -> list[list[Word]]:
    """The words seen in each picture."""
    pages = io.BytesIO()
    images[0].save(pages, "TIFF", save_all=True, append_images=images[1:])
    # The print is never white on black, so a second, inverted reading of unsure lines would be wasted.
    table = tesseract.recognize(
        pages.getvalue(), pack, "--psm", "7", "--dpi", "100", "-c", "tessedit_do_invert=0"
    )
    lines: list[list[Word]] = [[] for _ in images]
    for row in table.splitlines()[1:]:
        _, page, *_, confidence, text = row.split("\t")
        lines[int(page) - 1] += [Word(word, float(confidence) / 100) for word in text.split()]
    return lines


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
