"""The paper's OCR noise: print each sentence, spoil the picture, and let Tesseract read it."""

import json
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import regex

from gritner.formats import tesseract
from gritner.noise import render
from gritner.noise.engine import read_lines, text_of
from gritner.noise.fonts import fonts_for, missing_glyphs, text_fonts
from gritner.parallel import batched, ordered_map, usable_cores
from gritner.progress import counter, log
from gritner.storage import cache_path, replacing

BATCH_SENTENCES = 100  # Starting Tesseract costs as much as reading a few lines.
_LINE = regex.compile(r"\S.{0,299}(?!\S)|\S{300}")  # Tesseract refuses very wide pictures.


def recognise_lazily(
    sentences: Iterable[str],
    level: int,
    seed: int = 0,
    language: str = "en",
    workers: int | None = None,
    may_cache: Callable[[], bool] = lambda: True,
) -> Iterator[str]:
    """What Tesseract reads for each sentence at level 1 to 4: its words joined by spaces, or "" if none.

    It reads only a few batches ahead. Finished batches are cached if `may_cache`, so a rerun resumes.
    """
    pack = tesseract.pack_for(language)
    text_fonts()  # Chosen before the workers need them.
    batches = enumerate(batched(sentences, BATCH_SENTENCES, lambda _: 1))
    undrawable = 0

    def recognise(batch: tuple[int, list[str]]) -> tuple[list[str], int]:
        return _recognise_batch(batch[1], batch[0] * BATCH_SENTENCES, level, seed, pack, may_cache())

    with counter("Recognising", "sentences") as advance:
        for readings, incomplete in ordered_map(recognise, batches, workers or usable_cores()):
            undrawable += incomplete
            advance(len(readings))
            yield from readings
    if undrawable:
        log.warning(
            f"In {undrawable:,} sentences a character was drawn as an empty box, as no font has them all. "
            "For more scripts, install more fonts, such as Debian's fonts-noto-core."
        )


def _recognise_batch(
    sentences: list[str], first: int, level: int, seed: int, pack: str, is_cached: bool
) -> tuple[list[str], int]:
    """The readings of sentences numbered from `first`, and how many of them lacked a glyph."""
    sentences = [" ".join(sentence.split()) for sentence in sentences]
    # A generator for each sentence, so that its reading does not depend on its batch.
    rngs = [np.random.default_rng([seed % 2**64, level, first + place]) for place in range(len(sentences))]
    choices = [fonts_for(sentence) for sentence in sentences]
    fonts = [choice[rng.integers(len(choice))] for choice, rng in zip(choices, rngs, strict=True)]
    saved = cache_path(
        "ocr-noise", sentences, fonts, first, level, seed, pack, tesseract.version(), render.SETTINGS
    )
    if saved.exists():
        readings = json.loads(saved.read_bytes())
    else:
        lines = [_LINE.findall(sentence) for sentence in sentences]
        images = [
            render.spoil(render.draw(line, font, render.LETTER_HEIGHT), level, rng)
            for wrapped, font, rng in zip(lines, fonts, rngs, strict=True)
            for line in wrapped
        ]
        seen = iter(read_lines(images, pack) if images else [])
        readings = [text_of([word for _ in wrapped for word in next(seen)]) for wrapped in lines]
        if is_cached:
            saved.parent.mkdir(0o700, parents=True, exist_ok=True)  # It holds the user's text.
            with replacing(saved) as draft:
                draft.write_text(json.dumps(readings))
    return readings, sum(map(bool, map(missing_glyphs, fonts, sentences)))
