"""Finding the names of the user's lists, in spite of typos and inflection."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from rapidfuzz.distance import OSA

from gritner.document import Span
from gritner.segment import split_words
from gritner.steps import Stretch
from gritner.words import ScoredSpan, Word

MIN_FUZZY_LETTERS = 5
MIN_STEM, MAX_ENDING = 4, 4
LETTERS = 45  # The commonest in the lists, which a typo may have lost.
# Bands of `Word.traits`. A word this frequent is itself, not a damaged name: German is not Germany.
FREQUENT, USUALLY_SMALL = 4, 4


class Entry(NamedTuple):
    label: str
    spelling: str  # The name, or an alias.
    name: str
    ref: str | None = None


class NameMatcher:
    """For making training labels, where a missed name costs as much as a wrong one."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        """A name on several lists takes the type of the first. One with two identifiers gets neither."""
        self._entries: dict[str, Entry] = {}
        self._beginnings: set[str] = set()
        self._words: set[str] = set()
        for entry in entries:
            words = [self._key(word) for word in split_words(entry.spelling.partition(" (")[0])]
            first = self._entries.setdefault(key := " ".join(words), entry)
            if first.label == entry.label and first.ref != entry.ref:
                self._entries[key] = first._replace(name=first.spelling, ref=None)
            self._beginnings.update(" ".join(words[:length]) for length in range(1, len(words)))
            self._words.update(words)
        letters = Counter("".join(sorted(self._words)))
        self._letters = [letter for letter, _ in letters.most_common(LETTERS)]
        self._near = lru_cache(2**16)(self._uncached_near)

    def _key(self, word: str) -> str:
        return normalize("NFC", word).casefold()

    def recognise(self, stretches: Sequence[Stretch]) -> Iterator[Iterator[ScoredSpan]]:
        return (self._spans(one.document.text, words) for one in stretches for words in one.reading.sentences)

    def _spans(self, text: str, words: Sequence[Word]) -> Iterator[ScoredSpan]:
        """From left to right, the longest name that starts at each word."""
        readings = [self._readings(text[word.start : word.end], word) for word in words]
        start = 0
        while start < len(words):
            span = next((one for one in self._matches(readings, start) if self._is_name(one, words)), None)
            if span:
                written = " ".join(text[one.start : one.end] for one in words[span.start : span.end])
                entry, likeness = (
                    self._entries[span.label],
                    OSA.normalized_similarity(self._key(written), span.label),
                )
                yield ScoredSpan(span.start, span.end, entry.label, likeness, entry.name, entry.ref)
            start = span.end if span else start + 1

    def _matches(self, readings: list[list[str]], start: int) -> list[Span]:
        """Longest first, each labelled with the listed name."""
        found: list[Span] = []
        open_names = [""]
        for end in range(start + 1, len(readings) + 1):
            names = [f"{first} {word}".lstrip() for first in open_names for word in readings[end - 1]]
            found[:0] = [Span(start, end, name) for name in names if name in self._entries]
            if not (open_names := [name for name in names if name in self._beginnings]):
                break
        return found

    def _is_name(self, span: Span, words: Sequence[Word]) -> bool:
        """One word must have a capital if the list's has, and not only because it opens a sentence."""
        word, spelling = words[span.start], self._entries[span.label].spelling
        if spelling.islower() or spelling == spelling.casefold():
            return True
        if span.end - span.start > 1:
            return not all(one.text.islower() for one in words[span.start : span.end])
        is_common = bool(word.traits) and word.traits[2] >= USUALLY_SMALL
        return not word.text.islower() and not (is_common and (span.start == 0 or word.text.isupper()))

    def _listed(self, *spellings: str) -> list[str]:
        return [one for one in dict.fromkeys(map(self._key, spellings)) if one in self._words]

    def _readings(self, written: str, word: Word) -> list[str]:
        """The listed words that this one may be, likeliest first."""
        exact = self._listed(written, word.text)
        if word.text.islower() and word.traits and word.traits[1]:
            return exact
        is_frequent = bool(word.traits) and word.traits[1] >= FREQUENT and written == word.text
        near = self._near(written.casefold())
        return exact + [one for one in near if not is_frequent or f"{one}s" == written.casefold()]

    def _uncached_near(self, word: str) -> list[str]:
        """The word without an ending, or with one letter changed. At a stem's end, it may be both."""
        stems = [word[:-length].rstrip("'’-") for length in range(1, MAX_ENDING + 1)]
        near = [stem for stem in stems if len(stem) >= MIN_STEM]
        near += self._one_letter_off(word)
        near += [stem + vowel for stem in stems if len(stem) > MIN_STEM for vowel in "aeiа"]
        return [
            one for one in dict.fromkeys(near) if one in self._words and one != word and len(one) >= MIN_STEM
        ]

    def _one_letter_off(self, word: str) -> Iterator[str]:
        if MIN_FUZZY_LETTERS <= len(word) <= 40 and word.isalpha():
            for left, right in ((word[:place], word[place:]) for place in range(len(word) + 1)):
                yield from (left + right[1:], left + right[1:2] + right[:1] + right[2:])
                yield from (left + letter + rest for letter in self._letters for rest in (right, right[1:]))


class CautiousMatcher(NameMatcher):
    """For tagging. A word that the lexicon knows is itself, however like a listed one it is."""

    def _readings(self, written: str, word: Word) -> list[str]:
        exact = self._listed(written, word.text)
        is_unknown = bool(word.traits) and not word.traits[1]
        return exact or (self._near(self._key(written)) if is_unknown else [])

    def _uncached_near(self, word: str) -> list[str]:
        near = self._words.intersection(self._one_letter_off(word))
        return list(near) if len(near) == 1 and len(min(near)) >= MIN_FUZZY_LETTERS else []


class ExactMatcher(NameMatcher):
    """Only the listed spelling, with its letter case."""

    def _key(self, word: str) -> str:
        return normalize("NFC", word)

    def _readings(self, written: str, word: Word) -> list[str]:
        return self._listed(written)

    def _is_name(self, span: Span, words: Sequence[Word]) -> bool:
        return True
