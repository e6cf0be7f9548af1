"""Drawing a line of text, and spoiling the picture in the paper's two ways."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

# These are fitted so that Tesseract errs at the paper's four rates; benchmarks/noise.py measures them.
LETTER_HEIGHT = 7.7  # Pixels, midway between the heights of "x" and "H".
WAVE = 0.123  # This and the next are in letter heights.
JITTER = 0.062
GRAIN = 0.1  # This and the next are shares of the range from black to white.
BLOTCHES = 0.093
WITH_BACKDROP = 0.9  # The two together do more harm than their sum, so distortion is then gentler.
SETTINGS = LETTER_HEIGHT, WAVE, JITTER, GRAIN, BLOTCHES, WITH_BACKDROP
_OVERSAMPLING = 3


class Font(NamedTuple):
    path: str
    face: int  # Its place in a file that holds several.
    family: str

    def at_height(self, letter_height: float) -> ImageFont.FreeTypeFont:
        """The font at the size that makes its letters this high: nominal sizes vary by half."""
        nominal = ImageFont.truetype(self.path, 100, self.face)
        height = -sum(nominal.getbbox(letter, anchor="ls")[1] for letter in "xH") / 2
        return nominal.font_variant(size=100 * letter_height / min(max(height, 40), 80))


def draw(text: str, font: Font, letter_height: float) -> Image.Image:
    """One line, black on white, three letter heights high.

    It is drawn large and shrunk, as a scanner would see it: small type would be snapped to the pixels.
    """
    unit = letter_height * _OVERSAMPLING
    face = font.at_height(unit)
    margin = round(unit * 0.7)
    size = round(face.getlength(text)) + 2 * margin, round(letter_height * 3) * _OVERSAMPLING
    image = Image.new("L", size, 255)
    ImageDraw.Draw(image).text((margin, round(unit * 2)), text, fill=0, font=face, anchor="ls")
    return image.reduce(_OVERSAMPLING)


def distort(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    """Move each column of pixels up or down, along a wave and at random."""
    pixels = np.asarray(image, dtype=np.float32)
    height, width = pixels.shape
    letter_height = height / 3
    columns = np.arange(width)
    turns = columns / (letter_height * rng.uniform(4, 10)) + rng.random()
    shift = strength * letter_height * (WAVE * np.sin(2 * np.pi * turns) + rng.normal(0, JITTER, width))
    rows = np.clip(np.arange(height)[:, None] + shift, 0, height - 1.001)
    above, share_below = rows.astype(int), rows % 1
    return _picture(pixels[above, columns] * (1 - share_below) + pixels[above + 1, columns] * share_below)


def add_backdrop(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Put the line on grey paper with fine grain and blotches about half a letter wide."""
    width, height = image.size
    coarse = rng.normal(0, BLOTCHES, (6, 6 * width // height)).astype(np.float32)
    blotches = np.asarray(Image.fromarray(coarse).resize(image.size, Image.Resampling.BICUBIC))
    return _picture(np.asarray(image) * (0.8 + blotches + rng.normal(0, GRAIN, (height, width))))


def spoil(image: Image.Image, level: int, rng: np.random.Generator) -> Image.Image:
    """The paper's levels: 1 is clean print, 2 is distorted, 3 has a noisy backdrop, and 4 has both."""
    if level in (2, 4):
        image = distort(image, WITH_BACKDROP if level == 4 else 1, rng)
    return add_backdrop(image, rng) if level in (3, 4) else image


def _picture(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(np.clip(pixels, 0, 255).round().astype(np.uint8))
