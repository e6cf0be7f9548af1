"""Finding the names of the user's lists, in spite of typos and inflection."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from gritner.document import Span
from gritner.knowledge.names import Name
from gritner.segment import split_words
from gritner.steps import Stretch
from gritner.words import ScoredSpan, Word

MIN_FUZZY_LETTERS = 5
MIN_STEM, MAX_ENDING = 4, 4
LETTERS = 45  # The commonest in the lists, which a typo may have lost.
# Bands of `Word.traits`. A word this frequent is itself, not a damaged name: German is not Germany.
FREQUENT, USUALLY_SMALL = 4, 4


class NameMatcher:
    def __init__(self, names: Iterable[Name]) -> None:
        """A name on several lists takes the type of the first."""
        self._types: dict[str, tuple[str, bool]] = {}  # With whether the list spells it with a capital.
        self._beginnings: set[str] = set()
        self._words: set[str] = set()
        for label, name in names:
            spelt = split_words(name.partition(" (")[0])
            words = [word.casefold() for word in spelt]
            self._types.setdefault(
                " ".join(words), (label or "", not name.islower() and name != name.casefold())
            )
            self._beginnings.update(" ".join(words[:length]) for length in range(1, len(words)))
            self._words.update(words)
        letters = Counter("".join(sorted(self._words)))
        self._letters = [letter for letter, _ in letters.most_common(LETTERS)]
        self._near = lru_cache(2**16)(self._uncached_near)

    def recognise(self, stretches: Sequence[Stretch]) -> Iterator[Iterator[ScoredSpan]]:
        return (self._spans(one.document.text, words) for one in stretches for words in one.reading.sentences)

    def _spans(self, text: str, words: Sequence[Word]) -> Iterator[ScoredSpan]:
        """From left to right, the longest name that starts at each word."""
        readings = [self._readings(text[word.start : word.end], word) for word in words]
        start = 0
        while start < len(words):
            span = next((one for one in self._matches(readings, start) if self._is_name(one, words)), None)
            if span:
                yield ScoredSpan(span.start, span.end, self._types[span.label][0], 1.0)
            start = span.end if span else start + 1

    def _matches(self, readings: list[list[str]], start: int) -> list[Span]:
        """Longest first, each labelled with the listed name."""
        found: list[Span] = []
        open_names = [""]
        for end in range(start + 1, len(readings) + 1):
            names = [f"{first} {word}".lstrip() for first in open_names for word in readings[end - 1]]
            found[:0] = [Span(start, end, name) for name in names if name in self._types]
            if not (open_names := [name for name in names if name in self._beginnings]):
                break
        return found

    def _is_name(self, span: Span, words: Sequence[Word]) -> bool:
        """One word must have a capital if the list's has, and not only because it opens a sentence."""
        word = words[span.start]
        if not self._types[span.label][1]:
            return True
        if span.end - span.start > 1:
            return not all(one.text.islower() for one in words[span.start : span.end])
        is_common = bool(word.traits) and word.traits[2] >= USUALLY_SMALL
        return not word.text.islower() and not (is_common and (span.start == 0 or word.text.isupper()))

    def _readings(self, written: str, word: Word) -> list[str]:
        """The listed words that this one may be, likeliest first."""
        exact = [
            one for one in dict.fromkeys([written.casefold(), word.text.casefold()]) if one in self._words
        ]
        if word.text.islower() and word.traits and word.traits[1]:
            return exact
        is_frequent = bool(word.traits) and word.traits[1] >= FREQUENT and written == word.text
        near = self._near(written.casefold())
        return exact + [one for one in near if not is_frequent or f"{one}s" == written.casefold()]

    def _uncached_near(self, word: str) -> list[str]:
        """The word without an ending, or with one letter changed. At a stem's end, it may be both."""
        stems = [word[:-length].rstrip("'’-") for length in range(1, MAX_ENDING + 1)]
        near = [stem for stem in stems if len(stem) >= MIN_STEM]
        if MIN_FUZZY_LETTERS <= len(word) <= 40 and word.isalpha():
            for left, right in ((word[:place], word[place:]) for place in range(len(word) + 1)):
                near += [left + right[1:], left + right[1:2] + right[:1] + right[2:]]
                near += [left + letter + rest for letter in self._letters for rest in (right, right[1:])]
        near += [stem + vowel for stem in stems if len(stem) > MIN_STEM for vowel in "aeiа"]
        return [
            one for one in dict.fromkeys(near) if one in self._words and one != word and len(one) >= MIN_STEM
        ]
