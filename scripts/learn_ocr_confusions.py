"""Learn repair's default OCR confusions from lexicon words that are printed, spoilt and read by Tesseract.

Writes src/gritner/repairing/ocr_confusions.json, and a benchmark table on the font families held out.
"""

import argparse
import json
import math
import os
import random
import re
import string
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq
from PIL import Image, ImageFilter
from rapidfuzz.distance import Levenshtein

from gritner.formats import tesseract
from gritner.noise import render
from gritner.noise.engine import Word, read_lines, text_of
from gritner.noise.fonts import missing_glyphs, text_fonts
from gritner.progress import track
from gritner.storage import build_once, cache_path, replacing

ROOT = Path(__file__).resolve().parents[1]
BATCH_LINES = 100
LINE_LENGTH = 60
VOCABULARY = 60_000
FLATTENING = 0.7  # The power of a word's frequency by which it is drawn, so that rare letters appear.
LONG_S_SHARE = 0.08
ITALIC_SHARE = 0.2
MAX_ERROR_RATE = 0.3  # Past this, which character became which is guesswork.
MIN_COUNT = 3
MIN_UNIT_COUNT = 4
MIN_UNIT_LIFT = 4  # A two-character edit must be this many times as common as its parts predict.
CONFIDENCE_BINS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1.0)
ALPHABET_SIZE = 95  # Printable ASCII, over which an edit that was never seen is spread.
FRAMES = {"{}": 80, "{},": 7, "{}.": 5, "{}'s": 1, "({})": 1, '"{}': 0.6, '{}"': 0.6, "{};": 0.5, "{}:": 0.5}
FRAMES |= {"{}?": 0.3, "{}!": 0.3, "{} -": 0.5, "{} ;": 0.5, "{} :": 0.3, "{} &": 0.2}
NUMBERS = ("#", "##", "##", "###", "19##", "18##", "#.##", "#,###", "#-#", "$##", "##%", "#/#")

Edit = tuple[str, str]  # Meant, seen.
Probability = Callable[[Edit], float]


class Line(NamedTuple):
    meant: str
    words: list[Word]
    family: str
    is_aged: bool

    @property
    def seen(self) -> str:
        return text_of(self.words)


@cache
def vocabulary() -> tuple[list[str], list[float]]:
    """Words, and their cumulative weights."""
    words = [word for word in wordfreq.top_n_list("en", VOCABULARY) if word.isascii() and word.isalpha()]
    return words, list(accumulate(wordfreq.word_frequency(word, "en") ** FLATTENING for word in words))


def make_text(rng: random.Random) -> str:
    words, weights = vocabulary()
    is_headline = rng.random() < 0.06
    text = ""
    while len(text) < LINE_LENGTH:
        word = "-".join(rng.choices(words, cum_weights=weights, k=1 + (rng.random() < 0.02)))
        word = rng.choices([word, word.title(), word.upper()], [72, 25, 3])[0]
        if rng.random() < 0.07:
            word = re.sub("#", lambda _: rng.choice(string.digits), rng.choice(NUMBERS))
        text += " " + rng.choices(list(FRAMES), list(FRAMES.values()))[0].format(word)
    return text[1:].upper() if is_headline else text[1:]


def aged_print(text: str, font: render.Font, rng: np.random.Generator) -> Image.Image:
    """As in an old newspaper: rough ink that has spread or worn thin, scanned soft or coarse."""
    height = 24
    soft = render.draw(text, font, height).filter(ImageFilter.GaussianBlur(rng.uniform(0.9, 1.8)))
    pixels = np.asarray(soft) / 255
    darkest = np.quantile(pixels, 0.03)
    shade = (pixels - darkest) / (1 - darkest)
    rough = rng.normal(0, rng.uniform(0.04, 0.12), (soft.height // 3, soft.width // 3)).astype(np.float32)
    roughness = np.asarray(Image.fromarray(rough).resize(soft.size, Image.Resampling.BICUBIC))
    inked_below = rng.uniform(0.1, 0.35) if rng.random() < 0.5 else rng.uniform(0.6, 0.8)
    is_paper = (shade + roughness > inked_below) | (shade > 0.95)
    page = Image.fromarray(is_paper).convert("L").filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.5)))
    scale = rng.uniform(8, 16) / height
    return page.resize((round(page.width * scale), round(page.height * scale)), Image.Resampling.BOX)


def slanted(image: Image.Image, slope: float) -> Image.Image:
    shear = (1, slope, -slope * image.height / 2, 0, 1, 0)
    paper = int(np.median(image))
    return image.transform(
        image.size, Image.Transform.AFFINE, shear, Image.Resampling.BICUBIC, fillcolor=paper
    )


def read_batch(number: int) -> list[Line]:
    """Every other line is aged; the rest take the paper's four levels in turn."""
    rng, pixel_rng = random.Random(number), np.random.default_rng(number)
    plans, images = [], []
    for place in range(BATCH_LINES):
        meant, font, is_aged = make_text(rng), rng.choice(text_fonts()), bool(place % 2)
        printed = meant
        if is_aged and rng.random() < 2 * LONG_S_SHARE and not missing_glyphs(font, "ſ"):
            printed = re.sub("s(?=[a-z])", "ſ", meant)
        if is_aged:
            image = aged_print(printed, font, pixel_rng)
        else:  # Small type too, as in a coarse scan.
            clean = render.draw(printed, font, rng.uniform(0.8, 1.6) * render.LETTER_HEIGHT)
            image = render.spoil(clean, 1 + place // 2 % 4, pixel_rng)
        images.append(slanted(image, rng.uniform(0.2, 0.4)) if rng.random() < ITALIC_SHARE else image)
        plans.append((meant, font.family, is_aged))

    def read(folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(read_lines(images)))

    saved = cache_path("ocr-confusions", tesseract.version(), [image.tobytes() for image in images])
    readings = json.loads((build_once(saved, read) / "words.json").read_bytes())
    return [
        Line(meant, [Word(*word) for word in words], family, is_aged)
        for (meant, family, is_aged), words in zip(plans, readings, strict=True)
    ]


def alignable(lines: Iterable[Line]) -> list[Line]:
    return [
        line
        for line in lines
        if Levenshtein.distance(line.meant, line.seen) <= MAX_ERROR_RATE * len(line.meant)
    ]


def differences(line: Line) -> Iterator[Edit]:
    """Each unbroken stretch that was misread, of any length."""
    steps = Levenshtein.opcodes(line.meant, line.seen)
    for is_equal, group in groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        if not is_equal:
            yield (
                line.meant[run[0].src_start : run[-1].src_end],
                line.seen[run[0].dest_start : run[-1].dest_end],
            )


def is_single(edit: Edit) -> bool:
    return max(map(len, edit)) == 1


def explain(difference: Edit, probability: Probability) -> tuple[float, tuple[Edit, ...]]:
    """The likeliest edits that make up a difference, with their log probability."""
    meant, seen = difference

    @cache
    def best(i: int, j: int) -> tuple[float, tuple[Edit, ...]]:
        if i == len(meant) and j == len(seen):
            return 0.0, ()
        options = []
        for next_i in range(i, min(i + 2, len(meant)) + 1):
            for next_j in range(j, min(j + 2, len(seen)) + 1):
                edit = meant[i:next_i], seen[j:next_j]
                if edit[0] == edit[1] and len(edit[0]) == 1:
                    options.append(best(next_i, next_j))
                elif edit[0] != edit[1] and (chance := probability(edit)):
                    score, rest = best(next_i, next_j)
                    options.append((score + math.log(chance), (edit, *rest)))
        return max(options)

    return best(0, 0)


def model_of(edits: Mapping[Edit, int], occurrences: Mapping[str, int], unlisted: int) -> Probability:
    """Relative frequencies, with `unlisted` further edits spread evenly over all single ones."""
    floor = unlisted / occurrences[""] / (2 * ALPHABET_SIZE)
    return lambda edit: edits.get(edit, 0) / occurrences.get(edit[0], 1) + floor * is_single(edit)


def count_edits(stretches: Counter[Edit], occurrences: Mapping[str, int]) -> Counter[Edit]:
    """Find the two-character edits that recur as units, then divide every stretch into edits by hard EM."""
    smoothing = stretches.total() // 20
    edits = Counter({edit: count for edit, count in stretches.items() if is_single(edit)})
    singles = model_of(edits.copy(), occurrences, smoothing)
    for edit, count in stretches.items():
        if max(map(len, edit)) == 2 and count >= MIN_UNIT_COUNT:
            predicted = math.exp(explain(edit, singles)[0]) * occurrences[edit[0]]
            # Gaining or losing two characters is two slips side by side, not one shape taken for another.
            if all(edit) and count >= MIN_UNIT_LIFT * predicted:
                edits[edit] = count
    for _ in range(3):
        probability, edits = model_of(edits, occurrences, smoothing), Counter()
        for stretch, count in stretches.items():
            for edit in explain(stretch, probability)[1]:
                edits[edit] += count
    return edits


def confidence_table(lines: Iterable[Line]) -> list[tuple[float, int, int]]:
    """How often a word is wrong at each confidence. Punctuation around a word does not count."""
    words: Counter[float] = Counter()
    wrong: Counter[float] = Counter()
    for line in lines:
        meant = {_core(word) for word in line.meant.split()}
        for word in line.words:
            if core := _core(word.text):
                edge = next(edge for edge in CONFIDENCE_BINS if word.confidence <= edge)
                words[edge] += 1
                wrong[edge] += core not in meant
    return [(edge, words[edge], wrong[edge]) for edge in CONFIDENCE_BINS]


def _core(word: str) -> str:
    return re.sub(r"^\W+|\W+$", "", word)


def learn(lines: list[Line]) -> tuple[dict[Edit, int], dict[str, int], int]:
    """The edits that are common enough to keep, how often their strings occur, and how many were pruned."""
    occurrences: Counter[str] = Counter()
    for line in lines:
        occurrences.update([*line.meant, *map("".join, pairwise(line.meant))])
        occurrences[""] += len(line.meant)
    edits = count_edits(Counter(edit for line in lines for edit in differences(line)), occurrences)
    kept = {edit: count for edit, count in edits.most_common() if count >= MIN_COUNT}
    needed = {meant for meant, _ in kept}
    listed = {
        meant: count for meant, count in sorted(occurrences.items()) if len(meant) < 2 or meant in needed
    }
    return kept, listed, edits.total() - sum(kept.values())


def evaluate(
    name: str, lines: list[Line], edits: Mapping[Edit, int], probability: Probability
) -> dict[str, object]:
    """The uniform model is given these lines' own rates of insertion, deletion and substitution."""
    stretches = [stretch for line in lines for stretch in differences(line)]
    explained = [explain(stretch, probability) for stretch in stretches]
    steps = [edit for _, made in explained for edit in made]
    kinds = Counter(step.tag for stretch in stretches for step in Levenshtein.editops(*stretch))
    characters = sum(len(line.meant) for line in lines)
    uniform = sum(
        count * math.log(count / characters / (1 if kind == "delete" else ALPHABET_SIZE))
        for kind, count in kinds.items()
    )
    return {
        "Lines": name,
        "Characters": characters,
        "Character error rate, %": round(100 * kinds.total() / characters, 2),
        "Edits covered, %": round(100 * sum(edit in edits for edit in steps) / len(steps), 1),
        "Log-likelihood an edit, learnt": round(sum(score for score, _ in explained) / kinds.total(), 2),
        "Log-likelihood an edit, uniform": round(uniform / kinds.total(), 2),
    }


def main() -> None:
    sys.path.append(str(ROOT / "benchmarks"))
    from common import save

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--batches", type=int, default=120, help=f"how many times {BATCH_LINES} lines to print"
    )
    batches = parser.parse_args().batches

    families = sorted({font.family for font in text_fonts()})
    held_out = families[2::5]
    if not held_out:
        parser.error("this needs three font families or more; docs/noise.md names the packages")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        read = track(pool.map(read_batch, range(batches)), "Recognising", "batches", batches)
        lines = [line for batch in read for line in batch]
    training = [line for line in lines if line.family not in held_out]
    testing = alignable(line for line in lines if line.family in held_out)

    edits, occurrences, pruned = learn(alignable(training))
    table = {
        "occurrences": occurrences,
        "edits": [[*edit, count] for edit, count in edits.items()],
        "confidence": confidence_table(training),
    }
    with replacing(ROOT / "src/gritner/repairing/ocr_confusions.json") as draft:
        draft.write_text(json.dumps(table, ensure_ascii=False) + "\n", "utf-8")

    probability = model_of(edits, occurrences, pruned)
    groups = {
        "Training fonts": alignable(training),
        "Held-out fonts": testing,
        "Held-out fonts, the paper's four levels": [line for line in testing if not line.is_aged],
        "Held-out fonts, aged print": [line for line in testing if line.is_aged],
    }
    save(
        "ocr_confusions",
        "The default OCR confusions on fonts that they have not seen",
        f"{len(lines):,} lines of lexicon words in {len(text_fonts())} fonts, read by {tesseract.version()}. "
        f"The {sum(font.family in held_out for font in text_fonts())} fonts of {', '.join(held_out)} are "
        f"held out. The {len(lines) - len(alignable(lines))} lines with over {MAX_ERROR_RATE:.0%} of "
        f"characters wrong are dropped. {len(edits):,} edits were kept. Log-likelihoods are natural "
        "logarithms for each single-character edit; the uniform model knows each row's own rates of "
        "insertion, deletion and substitution.",
        "python scripts/learn_ocr_confusions.py",
        [evaluate(name, group, edits, probability) for name, group in groups.items()],
    )


if __name__ == "__main__":
    main()
