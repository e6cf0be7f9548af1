"""Counting the words and word pairs of a text in bounded memory."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from gritner.knowledge.alphabet import MAX_LENGTH
from gritner.knowledge.words import BOUNDARY, CLASSES, NAME, NUMBER, UNKNOWN
from gritner.segment import split_compound, split_words

# Past these, the rarest are forgotten.
MAX_SPELLINGS, MAX_PAIRS = 3_000_000, 16_000_000
_MAX_CHUNKS = 500_000
_PENDING_WORDS = 4_000_000
_LINE_END = "\0"


class WordCounts(dict[str, tuple[int, ...]]):
    """After `finish`: `spellings`, with their `totals`, and pairs as `firsts`, `seconds` and `pair_totals`.

    As a dictionary, it remembers which spellings each run of text between spaces holds.
    """

    def __init__(self) -> None:
        self._index = {spelling: position for position, spelling in enumerate(CLASSES)}
        self._pending: list[np.ndarray] = []
        self._keys, self.pair_totals = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self.totals = np.zeros(len(CLASSES), np.int64)

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        if chunk == _LINE_END:
            return (BOUNDARY,)
        tokens = [chunk] if chunk.isalpha() else split_words(f"{chunk} ")
        found = self[chunk] = tuple(self._number(part) for token in tokens for part in split_compound(token))
        return found

    def _number(self, word: str) -> int:
        if not word.isalpha() and any(map(str.isdigit, word)):
            return NUMBER
        if len(word) >= MAX_LENGTH:
            return UNKNOWN
        return self._index.setdefault(word.replace("’", "'"), len(self._index))

    def add(self, sentences: Sequence[str]) -> None:
        chunks = f" {_LINE_END} ".join(["", *sentences, ""]).split()
        self._pending.append(np.fromiter(chain.from_iterable(map(self.__getitem__, chunks)), np.int64))
        if len(self) > _MAX_CHUNKS:
            self.clear()
        if sum(map(len, self._pending)) > _PENDING_WORDS:
            self._merge()

    def finish(self) -> "WordCounts":
        self._merge()
        self.clear()
        self.spellings = list(self._index)
        self.firsts, self.seconds = self._keys >> 32, self._keys & 0xFFFFFFFF
        return self

    def _merge(self) -> None:
        words = np.concatenate([[BOUNDARY], *self._pending])
        self._pending.clear()
        keys = words[:-1] << 32 | words[1:]
        keys = keys[keys != 0]  # Two boundaries in a row are an empty sentence.
        added = np.bincount(keys & 0xFFFFFFFF, minlength=len(self._index))
        self.totals = np.pad(self.totals, (0, len(added) - len(self.totals))) + added
        keys, totals = np.unique(keys, return_counts=True)
        self._set_pairs(np.concatenate([self._keys, keys]), np.concatenate([self.pair_totals, totals]))
        if len(self._index) > MAX_SPELLINGS:
            self._forget_spellings()
        if len(self._keys) > MAX_PAIRS:
            kept = commonest(self.pair_totals, MAX_PAIRS // 2)
            self._keys, self.pair_totals = self._keys[kept], self.pair_totals[kept]

    def _set_pairs(self, keys: np.ndarray, totals: np.ndarray) -> None:
        order = np.argsort(keys, kind="stable")  # Fast on runs that are already sorted.
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self._keys, self.pair_totals = keys[starts], np.add.reduceat(totals[order], starts)

    def _forget_spellings(self) -> None:
        kept = commonest(self.totals, MAX_SPELLINGS // 2)
        kept[: len(CLASSES)] = True
        classes = [NAME if spelling[0].isupper() else UNKNOWN for spelling in self._index]
        place = np.where(kept, np.cumsum(kept) - 1, classes)
        self._index = {
            word: new for word, new, stays in zip(self._index, place.tolist(), kept, strict=True) if stays
        }
        self.totals = np.bincount(place, self.totals).astype(np.int64)
        self._set_pairs(place[self._keys >> 32] << 32 | place[self._keys & 0xFFFFFFFF], self.pair_totals)
        self.clear()


def commonest(totals: np.ndarray, limit: int) -> np.ndarray:
    """Which totals are among the `limit` largest. Those that tie at the limit all go."""
    return totals > (np.partition(totals, -limit - 1)[-limit - 1] if len(totals) > limit else 0)
