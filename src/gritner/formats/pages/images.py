"""Scans and photographs, multi-page TIFF too."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.limits import MAX_IMAGE_PIXELS
from gritner.formats.pages.builder import PICTURE_SUFFIXES, PageBuilder
from gritner.formats.pages.recognition import Recogniser
from gritner.formats.pages.scans import Reading
from gritner.formats.source import Source
from gritner.parallel import ordered_map, usable_cores
from gritner.progress import track

if TYPE_CHECKING:
    from PIL.Image import Image

_MAGIC = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF....WEBP|\0\0\0\x0cjP  |GIF8[79]a", re.DOTALL
)
_DECODERS = ("PNG", "JPEG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF", "PPM")
_STRIP_PIXELS = 4_000_000
warnings.filterwarnings("ignore", "Image size .* exceeds limit")  # We have a limit of our own.


@contextmanager
def _opened(source: Source) -> Iterator["Image"]:
    from PIL import Image

    too_large = f"the picture has more than {MAX_IMAGE_PIXELS:,} pixels; scale it down or divide it"
    try:
        # Given a name, Pillow maps an uncompressed TIFF into memory, and scrambles one that is stored turned.
        with source.path().open("rb") as file, closing(Image.open(file, formats=_DECODERS)) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise source.error(too_large) from error
    except Image.UnidentifiedImageError as error:
        raise source.error("the picture is damaged or of an unknown kind; save it again as PNG") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError) as error:
        raise source.error(f"the picture is damaged ({error}); save it again as PNG") from error


def _grey(strip: "Image") -> "Image":
    from PIL import Image

    if strip.mode.startswith("I"):  # Converting would clip 16 bits, not scale them.
        strip = strip.convert("I").point(lambda value: value / 256)
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    return strip.convert("L")


def _flattened(image: "Image", page: int) -> "Image":
    """The page as its camera held it, in eight bits, on white. No whole copy is made in colour."""
    from PIL import ExifTags, Image, ImageOps

    image.seek(page - 1)
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise Image.DecompressionBombError
    image.load()  # This turns a TIFF, and takes the tag away.
    grey, rows = Image.new("L", image.size), max(_STRIP_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        grey.paste(_grey(image.crop((0, top, image.width, min(top + rows, image.height)))), (0, top))
    grey.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(grey, in_place=True)
    grey.info = {"dpi": image.info.get("dpi", (0, 0))}
    return grey


def picture(source: Source, page: int) -> "Image":
    with _opened(source) as image:
        return _flattened(image, min(page, _page_count(image)))


def page_count(source: Source) -> int:
    with _opened(source) as image:
        return _page_count(image)


def _page_count(image: "Image") -> int:
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def _jobs(source: Source, recogniser: Recogniser) -> Iterator[Callable[[], Reading]]:
    with _opened(source) as image:
        last = _page_count(image)
        for page in range(1, last):
            yield recogniser.job(page, partial(_flattened, image, page))
        job = recogniser.job(last, partial(_flattened, image, last))
    yield job  # The picture in colour is freed before Tesseract starts.


def read(source: Source) -> Iterator[Document]:
    builder, recogniser = PageBuilder(source), Recogniser(source)
    readings = ordered_map(lambda job: job(), _jobs(source, recogniser), usable_cores())
    for page, reading in enumerate(track(readings, "Recognising", "pages"), 1):
        builder.page([*map(float, reading.stored_size)], source.identity()["source"])
        recogniser.add(builder, page, reading, reading.words())
    recogniser.report()
    yield builder.document()


FORMAT = Format("image", PICTURE_SUFFIXES, lambda source: bool(_MAGIC.match(source.head)), read)
