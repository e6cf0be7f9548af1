"""Sources of noisy copies of sentences, at mixed levels, for training."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from gritner.noise.typos import add_typos, alphabet_of

MAX_TYPO_LEVEL = 0.4
RECOGNISED_SENTENCES = 4000

Noiser = Callable[[str], str]


def typo_noiser(sentences: Sequence[str], rng: random.Random, language: str) -> Noiser:
    alphabet = alphabet_of("".join(sentences[:100]))

    def noisy(sentence: str) -> str:
        level = rng.uniform(0, MAX_TYPO_LEVEL)
        return " ".join(add_typos(word, level, rng, alphabet) for word in sentence.split())

    return noisy


def ocr_noiser(sentences: Sequence[str], rng: random.Random, language: str) -> Noiser:
    """Tesseract reads the first sentences. It is slow, so the rest get errors drawn from its own."""
    from gritner.noise.ocr import recognise_lazily

    recognised: dict[str, str] = {}
    outcomes: list[dict[str, list[str]]] = []
    for level in (1, 2, 3, 4):
        share = sentences[level - 1 : RECOGNISED_SENTENCES : 4]
        outcomes.append(defaultdict(list))
        for meant, seen in zip(
            share, recognise_lazily(share, level, rng.getrandbits(32), language), strict=True
        ):
            recognised[meant] = seen
            for character, outcome in zip(meant, _outcomes(meant, seen), strict=True):
                outcomes[-1][character].append(outcome)

    def noisy(sentence: str) -> str:
        table = rng.choice(outcomes)
        return recognised.pop(sentence, None) or "".join(
            rng.choice(table.get(one) or [one]) for one in sentence
        )

    return noisy


def _outcomes(meant: str, seen: str) -> list[str]:
    """What each character became."""
    outcomes = list(meant)
    for edit in reversed(list(Levenshtein.editops(meant, seen))):
        if edit.tag != "insert":
            outcomes[edit.src_pos] = seen[edit.dest_pos] if edit.tag == "replace" else ""
        elif edit.src_pos < len(meant):
            outcomes[edit.src_pos] = seen[edit.dest_pos] + outcomes[edit.src_pos]
    return outcomes


NOISERS = {"typos": typo_noiser, "ocr": ocr_noiser}
