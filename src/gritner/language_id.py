"""Telling a text's language from its characters."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from gritner.storage import build_once, cache_path

# How much likelier the expected language is taken to be before the text is seen. A few words seldom outweigh
# that, so short messages and lists of names keep it. `benchmarks/languages.py` shows what other odds do.
PRIOR_ODDS = 150
SNIPPETS, SNIPPET_CHARACTERS = 8, 150
_LEXICON_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh"}
_NO_LANGUAGE = "zxx"
_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


def detected_language(text: str, expected: str | None = None, odds: float = PRIOR_ODDS) -> str:
    """Its code, or that of the expected language, by default English, unless another is clearly likelier."""
    expected, sample = expected or "en", _sample(text.strip())
    if _likeliest(sample) == expected:  # Ranking the rest would take as long again.
        return expected
    chances = _chances(sample)
    best = max(chances, key=chances.__getitem__)
    is_clear = chances[best] > odds * chances.get(expected, chances["en"])
    return best if is_clear and best != _NO_LANGUAGE else expected if expected in chances else "en"


@cache
def _detector() -> Any:
    """The library unpacks its model at every start, which takes most of a second. We map a cached copy."""
    import numpy as np
    from py3langid import __version__
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    def unpack(folder: Path) -> None:
        unpacked = LanguageIdentifier.from_model_file(MODEL_FILE)
        for name in _TABLES:
            np.save(folder / f"{name}.npy", getattr(unpacked, name))

    folder = build_once(cache_path("languages", __version__), unpack)
    weights, priors, codes, *automaton = (
        np.asarray(np.load(folder / f"{name}.npy", "r")) for name in _TABLES
    )
    moves, outputs, rows = (table.data for table in automaton)  # Python walks these a byte at a time.
    return LanguageIdentifier(weights, priors, codes.tolist(), moves, outputs, norm_probs=True, tk_row=rows)


def _sample(text: str) -> str:
    step = len(text) // SNIPPETS
    if step <= SNIPPET_CHARACTERS:
        return text
    return " ".join(text[start : start + SNIPPET_CHARACTERS] for start in range(0, SNIPPETS * step, step))


@lru_cache(2**10)  # A short document and its only stretch are one text.
def _likeliest(text: str) -> str:
    code: str = _detector().classify(text)[0]
    return _LEXICON_CODES.get(code, code)


@lru_cache(2**10)
def _chances(text: str) -> Mapping[str, float]:
    rising = reversed(_detector().rank(text))
    return {_LEXICON_CODES.get(code, code): chance for code, chance in rising}
