"""Telling a text's language from its characters."""

from collections.abc import Mapping
from functools import cache, lru_cache
from threading import Lock
from typing import Any

# How much likelier the expected language is taken to be before the text is seen. A few words seldom outweigh
# that, so short messages and lists of names keep it. `benchmarks/languages.py` shows what other odds do.
PRIOR_ODDS = 150
SNIPPETS, SNIPPET_CHARACTERS = 8, 150
_LEXICON_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh"}
_NO_LANGUAGE = "zxx"
_loading = Lock()


def detected_language(text: str, expected: str | None = None, odds: float = PRIOR_ODDS) -> str:
    """Its code, or that of the expected language, by default English, unless another is clearly likelier."""
    expected, chances = expected or "en", _chances(_sample(text.strip()))
    best = max(chances, key=chances.__getitem__)
    is_clear = chances[best] > odds * chances.get(expected, chances["en"])
    return best if is_clear and best != _NO_LANGUAGE else expected if expected in chances else "en"


def load_detector() -> Any:
    """This takes most of a second, so a caller with other things to load may start it in a thread."""
    with _loading:
        return _detector()


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _sample(text: str) -> str:
    step = len(text) // SNIPPETS
    if step <= SNIPPET_CHARACTERS:
        return text
    return " ".join(text[start : start + SNIPPET_CHARACTERS] for start in range(0, SNIPPETS * step, step))


@lru_cache(2**10)  # A short document and its only stretch are one text.
def _chances(text: str) -> Mapping[str, float]:
    rising = reversed(load_detector().rank(text))
    return {_LEXICON_CODES.get(code, code): chance for code, chance in rising}
