"""Reading one picture of a page as well as Tesseract can: upright, and in the right type."""

import io
import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from gritner.formats import tesseract
from gritner.formats.pages.geometry import Edges, Size, tilted
from gritner.formats.pages.skew import levelled, skew_of
from gritner.formats.pages.tsv import Row, parse_row
from gritner.language_id import detected_language

if TYPE_CHECKING:
    from PIL.Image import Image

# Tesseract's mean confidence in a page's characters. Clean print has over 0.9, print with a fifth of its
# characters misread has about 0.5, and print that is upside down or mirrored has under 0.3.
SURE, LEGIBLE = 0.8, 0.5
FRAKTUR_PACKS = {"deu": ("deu_latf", "frk", "Fraktur")}  # The first is the newer name of the second.
_LIGATURE = re.compile(r"(?<=[^\W\d])[<>]")
_NO_WORSE = 0.05  # Two packs' confidences in one clean page differ by up to this.
_FEW_WORDS = 10  # Too few to show which way their lines run.


class Reading(NamedTuple):
    table: str  # Tesseract's TSV.
    stored_size: Size  # Of the picture as its file holds it.
    size: Size = (0, 0)  # Of the picture as it was read.
    degrees: float = 0  # Anticlockwise, from the one to the other.
    pack: str = ""
    wanted: str | None = None  # The language that it seems to be in, if that has no pack.

    def words(self) -> list[Row]:
        rows = (parse_row(line.split("\t")) for line in self.table.split("\n")[1:] if line)
        return [row for row in rows if row.text.strip()]

    def stored(self, edges: Edges, scale: float = 1) -> Edges:
        """From the upright picture to the page as its file holds it, which is how it is shown."""
        if self.degrees:
            edges = tilted(edges, self.size, self.degrees, self.stored_size)
        left, top, right, bottom = (round(edge * scale, 2) for edge in edges)
        return left, top, right, bottom


def confidence(words: Sequence[Row]) -> float:
    total = sum(len(word.text) for word in words)
    return sum(len(word.text) * (word.confidence or 0) for word in words) / max(total, 1)


def _sure_letters(words: Sequence[Row]) -> int:
    """Specks and rules are read with confidence too, but as single characters."""
    sizes = (sum(map(str.isalnum, word.text)) for word in words if (word.confidence or 0) > SURE)
    return sum(size for size in sizes if size > 2) + sum(
        len(word.text) for word in words if (word.confidence or 0) > SURE and word.text >= "\u2e80"
    )


def is_legible(words: Sequence[Row]) -> bool:
    return confidence(words) >= LEGIBLE and _sure_letters(words) > 0


def sure_lines(words: Sequence[Row]) -> list[Row]:
    """What is worth keeping of a page of gibberish, such as the caption of an engraving."""
    lines = (list(line) for _, line in groupby(words, lambda word: word.place))
    return [word for line in lines if confidence(line) > SURE and _sure_letters(line) > 7 for word in line]


def _is_sideways(words: Sequence[Row]) -> bool:
    """Tesseract reads lines that run down the page, but in one direction only, and out of order."""
    boxes = [word.edges for word in words if word.edges and len(word.text) > 2]
    return sum(bottom - top > right - left for left, top, right, bottom in boxes) > len(boxes) / 2


def _merit(reading: Reading) -> float:
    words = reading.words()
    return _sure_letters(words) * confidence(words) / (2 if _is_sideways(words) else 1)


def _reading(image: "Image", pack: str, degrees: float) -> Reading:
    upright, picture = levelled(image, degrees), io.BytesIO()
    upright.save(picture, "TIFF", dpi=image.info.get("dpi", (0, 0)), compression="packbits")
    return Reading(tesseract.recognize(picture.getvalue(), pack), image.size, upright.size, degrees, pack)


def _other_turns(words: Sequence[Row]) -> tuple[int, ...]:
    """The degrees anticlockwise that are worth a try, the likeliest first."""
    if _is_sideways(words):
        return (90, 270) if confidence(words) > SURE else (270, 90)
    if is_legible(words) and confidence(words) > (SURE if len(words) < _FEW_WORDS else LEGIBLE):
        return ()
    return (180, 90, 270) if len(words) < _FEW_WORDS else (180,)


def fraktur_pack(pack: str) -> str | None:
    return next((one for one in FRAKTUR_PACKS.get(pack, ()) if one in tesseract.installed_packs()), None)


def _in_plain_letters(table: str) -> str:
    """The Fraktur pack writes the ligatures ch and ck as < and >, and keeps the long s."""
    return _LIGATURE.sub(lambda mark: "ch" if mark[0] == "<" else "ck", table.replace("ſ", "s"))


def _in_own_language(image: "Image", english: Reading) -> Reading:
    """Read in English, a page loses its accents, but still shows its language."""
    words = english.words()
    language = detected_language(" ".join(word.text for word in words)) if words else "en"
    if language == "en":
        return english
    if not tesseract.has_pack(language):
        return english._replace(wanted=language) if is_legible(words) else english
    own = _reading(image, tesseract.pack_for(language), english.degrees)
    return own if confidence(own.words()) > confidence(words) - _NO_WORSE else english


def best_reading(image: "Image", pack: str | None) -> Reading:
    """A clean, upright page is read once. Without a pack, it is read in English and then in its language."""
    darkest, lightest = image.getextrema()
    if darkest == lightest:
        return Reading("", image.size)
    best = first = _reading(image, pack or "eng", skew_of(image))
    for degrees in _other_turns(first.words()):
        best = max(best, _reading(image, first.pack, first.degrees + degrees), key=_merit)
        if best is not first and confidence(best.words()) > SURE:
            break
    best = best if pack else _in_own_language(image, best)
    if confidence(best.words()) < SURE and (fraktur := fraktur_pack(best.pack)):
        other = _reading(image, fraktur, best.degrees)
        best = max(best, other._replace(table=_in_plain_letters(other.table)), key=_merit)
    return best
