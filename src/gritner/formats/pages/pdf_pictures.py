"""Whether a PDF page shows text that its text layer lacks."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from pypdfium2 import raw

from gritner.formats.pages.geometry import Edges
from gritner.formats.pages.tsv import Row

if TYPE_CHECKING:
    from PIL.Image import Image

MIN_SHARE = 0.02  # Of the page. Smaller pictures are logos and icons.
_OUTLINES = 150  # With this many shapes, and five for each word, the letters may be drawn as shapes.
_DPI, _MAX_PIXELS = 100, 4_000_000
_TILE = 48  # Pixels across which a line of print stays level, even on a skewed scan.
_CONTRAST = 50  # Between ink and paper, of 255.
_STROKES = 5  # Edges that a row of pixels meets in a tile, if it passes through letters.


def _objects(parent: Any, scale: float = 1, depth: int = 0) -> Iterator[tuple[int, Any, float]]:
    """Each object's kind, itself, and the factor by which the forms around it multiply its area."""
    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(parent)):
        one = get(parent, index)
        if (kind := raw.FPDFPageObj_GetType(one)) == raw.FPDF_PAGEOBJ_FORM:  # PDFium limits their nesting.
            yield from _objects(one, scale * _area(one), depth + 1)
        else:
            yield kind, one, scale


def _area(one: Any) -> float:
    """What the object's matrix makes of a unit square, which is what every picture is drawn in."""
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(one, matrix)
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c))


def drawn(page: Any, dpi: float, max_pixels: int, is_bare: bool = False) -> "Image":
    """`is_bare` leaves out form fields and annotations."""
    scale = min(dpi / 72, math.sqrt(max_pixels / math.prod(page.get_size())))
    bitmap = page.render(scale, grayscale=True, may_draw_forms=not is_bare, draw_annots=not is_bare)
    image: Image = bitmap.to_pil().copy()
    image.info["dpi"] = (72 * scale,) * 2
    return image


def _print(grey: np.ndarray) -> np.ndarray:
    """Which rows of which tiles pass through print: dense strokes, with clear paper above or below."""
    tiles = grey[:, : grey.shape[1] // _TILE * _TILE].reshape(len(grey), -1, _TILE).astype(np.int16)
    light, dark = tiles.max(2), tiles.min(2)
    is_ink = tiles < ((light + dark) // 2)[..., None]
    is_busy = ((is_ink[..., 1:] != is_ink[..., :-1]).sum(2) >= _STROKES) & (light - dark > _CONTRAST)
    spread = np.pad(light - dark, ((12, 12), (0, 0)))
    calmest = np.lib.stride_tricks.sliding_window_view(spread, 25, axis=0).min(2)
    return np.repeat(is_busy & (calmest < (light - dark) / 2), _TILE, axis=1)


def _unread_print(image: "Image", words: Iterable[Edges]) -> bool:
    grey, scale = np.asarray(image), image.info["dpi"][0] / 72
    if min(grey.shape) < _TILE:
        return bool(np.ptp(grey) > _CONTRAST)
    is_read = np.zeros(grey.shape, bool)
    for edges in words:
        left, top, right, bottom = (max(round(edge * scale), 0) for edge in edges)
        is_read[max(top - 3, 0) : bottom + 3, max(left - 12, 0) : right + 12] = True
    for pixels, covered in ((grey, is_read), (grey.T, is_read.T)):  # A scan may lie on its side.
        is_print = _print(pixels)
        read = (is_print & covered[:, : is_print.shape[1]]).sum()
        if is_print.sum() - read > max(10 * _TILE, read):  # A word or two, and more than an engine has read.
            return True
    return False


class Pictures:
    """All that a page shows apart from its text layer."""

    def __init__(self, page: Any, word_count: int) -> None:
        self._page, self._word_count = page, word_count
        self._objects = list(_objects(page.raw))
        area = sum(scale * _area(one) for kind, one, scale in self._objects if kind == raw.FPDF_PAGEOBJ_IMAGE)
        self._share = area / math.prod(page.get_size())
        self.fill_page = self._share > 0.5

    def hold_unread_text(self, words: Iterable[Edges]) -> bool:
        """After this the page draws its pictures alone, so that a stamp hides nothing from OCR."""
        if not self._word_count:
            return bool(self._objects)
        shapes = sum(kind == raw.FPDF_PAGEOBJ_PATH for kind, _, _ in self._objects)
        has_outlines = shapes > max(_OUTLINES, 5 * self._word_count)
        if self._share < MIN_SHARE and not has_outlines:
            return False
        for kind, one, _ in self._objects:
            if kind != raw.FPDF_PAGEOBJ_IMAGE and not (has_outlines and kind == raw.FPDF_PAGEOBJ_PATH):
                raw.FPDFPageObj_SetIsActive(one, False)
        return _unread_print(drawn(self._page, _DPI, _MAX_PIXELS, is_bare=True), words)


def unknown_words(seen: list[Row], place: Callable[[Edges], Edges], known: Iterable[Edges]) -> list[Row]:
    """Those that OCR saw where the text layer has no word of about their place and size."""
    if not seen or not len(boxes := np.array(list(known))):
        return seen
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)

    def is_known(edges: Edges) -> bool:
        shared = (np.minimum(boxes[:, 2:], edges[2:]) - np.maximum(boxes[:, :2], edges[:2])).clip(0).prod(1)
        area = (edges[2] - edges[0]) * (edges[3] - edges[1])
        return bool(((shared > 0.7 * area) & (shared > 0.3 * areas)).any())

    return [word for word in seen if not (word.edges and is_known(place(word.edges)))]
