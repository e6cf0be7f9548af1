"""How well known a word is, and how noisy a text is, from wordfreq's lists."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from gritner.linking.words import folded

WELL_KNOWN = 2.7  # On the Zipf scale: once in two million words.
_IN_USE = 2.0
_SMALL_WORD = re.compile(r"(?<= )[^\W\d_A-Z][^\W_]{2,}(?=[ ,.])")


@lru_cache(4)
def _zipf_values(language: str) -> dict[str, float]:
    import wordfreq

    values: dict[str, float] = {}
    if path := wordfreq.available_languages("best").get(language):
        for centibels, words in reversed(list(enumerate(wordfreq.read_cBpack(path)))):
            plain = (word if word.isascii() else folded(word) for word in words)
            values.update(dict.fromkeys(plain, 9 - centibels / 100))
    return values


class Familiarity:
    def __init__(self, languages: Iterable[str] = ()) -> None:
        self._languages = sorted({"en", *languages})

    @cached_property
    def _lists(self) -> list[dict[str, float]]:
        return [_zipf_values(language) for language in self._languages]

    def of_word(self, word: str) -> float:
        return max([values.get(word, 0.0) for values in self._lists])

    def of(self, words: Iterable[str]) -> float:
        """The Zipf value of the rarest word."""
        return min(map(self.of_word, words), default=0.0)

    def unknown_words(self, text: str) -> tuple[int, int]:
        """How many of the words in small letters are not in use, and how many there are."""
        words = _SMALL_WORD.findall(text)
        return sum(self.of_word(folded(word)) < _IN_USE for word in words), len(words)


class Noise:
    """The share of unknown words in a document. A short one is taken to be like its collection."""

    _PRIOR_WORDS, _DOCUMENTS = 50, 200

    def __init__(self, samples: Sequence[str], familiarity: Familiarity) -> None:
        self._samples, self._familiarity = samples, familiarity
        self._known: dict[int, float] = {}

    @cached_property
    def _overall(self) -> float:
        some = self._samples[:: len(self._samples) // self._DOCUMENTS + 1]
        counts = [self._familiarity.unknown_words(text) for text in some]
        return (sum(unknown for unknown, _ in counts) + 1) / (sum(total for _, total in counts) + 30)

    def of(self, document: int) -> float:
        if document not in self._known:
            unknown, total = self._familiarity.unknown_words(self._samples[document])
            self._known[document] = (unknown + self._PRIOR_WORDS * self._overall) / (
                total + self._PRIOR_WORDS
            )
        return self._known[document]
