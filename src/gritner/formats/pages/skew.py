"""Levelling a scan. From about two degrees on, Tesseract runs columns together and loses lines."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_DEGREES, MIN_DEGREES, _STEP = 20, 0.75, 0.25
_SIDE, _POINTS = 1200, 20_000
_CONTRAST = 40  # Between neighbouring pixels at the edge of a stroke, of 255.
_GAIN = 1.5  # How much sharper the lines must stand out than they do already.


def skew_of(image: "Image") -> float:
    """The degrees anticlockwise that bring its lines level or plumb, or 0 if they are near enough.

    Seen along the lines of print, the strokes of the letters pile up in sharp bands.
    """
    import numpy as np

    grey = np.asarray(image.reduce(max(image.size) // _SIDE + 1), np.int16)
    angles, rng = np.arange(-MAX_DEGREES, MAX_DEGREES + _STEP, _STEP), np.random.default_rng(0)
    best, skew = 0.0, 0.0
    for pixels, sense in ((grey, 1), (grey.T, -1)):
        strokes = np.argwhere(abs(np.diff(pixels)) > _CONTRAST)
        if len(strokes) < 100:
            continue
        chosen = strokes[rng.permutation(len(strokes))[:_POINTS]]
        rows, columns = (chosen + rng.random(chosen.shape)).T  # Whole pixels would favour 0 degrees.
        offsets = (rows * np.cos(one) - columns * np.sin(one) for one in np.radians(angles))
        bands = (np.bincount(((one - one.min()) / 2).astype(int)) for one in offsets)
        sharpness = np.array([(np.diff(one, prepend=0, append=0) ** 2).sum() for one in bands])
        if (peak := sharpness.max() / np.median(sharpness)) > best:
            is_clear = sharpness.max() > _GAIN * sharpness[len(angles) // 2] and peak > 2 * _GAIN
            best, skew = peak, sense * float(angles[sharpness.argmax()]) * is_clear
    return skew if abs(skew) >= MIN_DEGREES else 0


def levelled(image: "Image", degrees: float) -> "Image":
    from PIL import Image, ImageStat

    if not degrees:
        return image
    paper = ImageStat.Stat(image).median[0]
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
