"""Typed names, kept as hashes so that a million of them load at once and are matched in bulk."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from gritner.errors import InputError
from gritner.knowledge.names import Name
from gritner.segment import split_words

MAX_NAME_WORDS = 8
MAX_TYPES = 32
_STEP = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(2**16)
def _word_key(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.casefold().encode(errors="replace"), digest_size=8).digest())


def _run_keys(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """[length - 1, word]: the hash of the run of words that starts there, or 0 if its sentence ends first."""
    words = np.fromiter(map(_word_key, chain.from_iterable(sentences)), np.uint64)
    lengths = [len(sentence) for sentence in sentences]
    left = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(words))
    keys = np.zeros((MAX_NAME_WORDS + 1, len(words)), np.uint64)
    for extra in range(MAX_NAME_WORDS):
        keys[extra + 1] = np.where(extra < left, keys[extra] * _STEP + np.roll(words, -extra), 0)
    return keys[1:]


class Gazetteer:
    def __init__(self, keys: np.ndarray, types: np.ndarray) -> None:
        """`keys` is sorted, and `types` has a bit for each type of list that holds the name."""
        self._keys, self._types = keys, types

    @classmethod
    def of(cls, names: Iterable[Name]) -> "Gazetteer":
        """Letter case is ignored. Lists without a type count as one more type."""
        bits: dict[str | None, int] = {}
        keys, types = [np.array([np.iinfo(np.uint64).max], np.uint64)], [np.zeros(1, np.uint32)]
        split = ((label, split_words(name.partition(" (")[0])) for label, name in names)
        usable = ((label, words) for label, words in split if 0 < len(words) <= MAX_NAME_WORDS)
        while batch := list(islice(usable, 50_000)):
            labels, spellings = zip(*batch, strict=True)
            lengths = np.array([len(words) for words in spellings])
            keys.append(_run_keys(spellings)[lengths - 1, np.cumsum(lengths) - lengths])
            types.append(np.array([1 << bits.setdefault(one, len(bits)) % MAX_TYPES for one in labels], "u4"))
        distinct, place = np.unique(np.concatenate(keys), return_inverse=True)
        merged = np.zeros(len(distinct), np.uint32)
        np.bitwise_or.at(merged, place, np.concatenate(types))
        return cls(distinct, merged)

    @classmethod
    def load(cls, path: Path) -> "Gazetteer":
        try:
            return cls(**load_file(path))
        except (SafetensorError, FileNotFoundError, TypeError) as error:
            raise InputError(path, "the file is missing or damaged; copy the model's folder again") from error

    def save(self, path: Path) -> None:
        path.write_bytes(save({"keys": self._keys, "types": self._types}))

    def matches(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        """[length - 1, word]: the types of the name of that length that starts at the word, or 0."""
        keys = _run_keys(sentences)
        place = np.searchsorted(self._keys, keys)
        return np.where(self._keys[place] == keys, self._types[place], 0)
