"""Choosing, from the installed fonts, a varied set that Tesseract can read."""

import json
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from gritner.errors import GritnerError
from gritner.noise.engine import read_lines, text_of
from gritner.noise.render import Font, draw
from gritner.storage import build_once, cache_path

FONT_COUNT = 90
SPECIMEN = "Quickly jam the 27 big Waxed frogs"
SPECIMEN_HEIGHT = 14
_REGULAR_WEIGHT = 80
_REMEDY = (
    "On Debian or Ubuntu, run: apt install fontconfig fonts-liberation; on macOS: brew install fontconfig"
)


@cache
def text_fonts() -> tuple[Font, ...]:
    """Up to 90 fonts, from as many families as there are.

    Symbol and ornament fonts claim to hold letters, so each font is first tried on Tesseract, once.
    """
    candidates = [font for font in _installed() if not missing_glyphs(font, SPECIMEN)]

    def audition(folder: Path) -> None:
        passed: list[Font] = []
        waiting = candidates
        while waiting and (places := FONT_COUNT - len(passed)):
            group, waiting = waiting[:places], waiting[places:]
            readings = read_lines([draw(SPECIMEN, font, SPECIMEN_HEIGHT) for font in group])
            passed += [
                font
                for font, words in zip(group, readings, strict=True)
                if Levenshtein.distance(text_of(words), SPECIMEN) <= 1
            ]
        (folder / "fonts.json").write_text(json.dumps(passed))

    folder = build_once(cache_path("fonts", candidates, FONT_COUNT, SPECIMEN, SPECIMEN_HEIGHT), audition)
    fonts = tuple(Font(*fields) for fields in json.loads((folder / "fonts.json").read_bytes()))
    if not fonts:
        raise GritnerError(f"No text font is installed. {_REMEDY}")
    return fonts


def fonts_for(text: str) -> list[Font]:
    """The text fonts that have every glyph of the text, or else whichever installed fonts lack the fewest."""
    wanted, installed = _bits(text), _installed()
    if complete := [font for font in text_fonts() if wanted & installed[font] == wanted]:
        return complete
    covered = {font: (wanted & characters).bit_count() for font, characters in installed.items()}
    most = max(covered.values())
    best = [font for font in installed if covered[font] == most]
    return [font for font in text_fonts() if covered[font] == most] or best


def missing_glyphs(font: Font, text: str) -> int:
    """How many different characters of the text the font cannot draw."""
    return (_bits(text) & ~_installed()[font]).bit_count()


def _bits(text: str) -> int:
    return sum(1 << ord(character) for character in set(text) - {" "})


@cache
def _installed() -> dict[Font, int]:
    """Each font with a bit for each character it has: every family's plainest face, then its next."""
    fields = "%{file}\t%{index}\t%{family[0]}\t%{weight}\t%{charset}\n"
    try:
        listing = subprocess.check_output(
            ["fc-list", "--format", fields, ":outline=true:color=false:variable=false"],
            encoding="utf-8",
            errors="surrogateescape",
        )
    except FileNotFoundError as error:
        raise GritnerError(f"Finding fonts needs fc-list, which is not installed. {_REMEDY}") from error
    faces = []
    for line in listing.splitlines():
        path, index, family, weight, charset = line.split("\t")
        if Path(path).suffix.lower() in (".ttf", ".otf", ".ttc"):
            characters = 0
            for run in charset.split():
                ends = run.split("-")
                characters |= (2 << int(ends[-1], 16)) - (1 << int(ends[0], 16))
            faces.append((abs(float(weight) - _REGULAR_WEIGHT), Font(path, int(index), family), characters))
    taken: Counter[str] = Counter()
    turns = []
    for _, font, characters in sorted(faces):
        taken[font.family] += 1
        turns.append((taken[font.family], font, characters))
    return {font: characters for _, font, characters in sorted(turns)}
