"""The arrays of a stored lexicon, and the compiled look-ups into them."""

from typing import NamedTuple

import numpy as np
from numba import int64, njit

from gritner.knowledge.alphabet import FIRST_DIGIT, FIRST_LOWER, FIRST_MARK, FIRST_UPPER, MAX_LETTERS, WIDTH

BLOCK = 64  # Words of one length and like frequency, searched together as the bits of one integer.
LETTER_KINDS = 32  # Letter models tell this many kinds of character apart, four in a row.
_RARE_LETTER = LETTER_KINDS - 1
EMPTY_KEY = np.uint64(0xCBF29CE484222325)


class Tables(NamedTuple):
    spelling: np.ndarray  # [words, WIDTH] in small letters. Word i is bit i % BLOCK of block i // BLOCK.
    log_prior: np.ndarray  # [words], falling within each block
    forms: np.ndarray
    capitals: np.ndarray
    name_follows: np.ndarray
    backoff: np.ndarray
    foreign_keys: np.ndarray  # The common words of other languages, by hash.
    foreign_chance: np.ndarray
    block_length: np.ndarray  # [blocks]
    block_log_prior: np.ndarray  # [blocks], falling: that of the block's first word
    block_letters: np.ndarray  # [2 * code + seen before, blocks]: which words have it once, and twice
    word_keys: np.ndarray  # Each `_keys` is an open-addressing table, parallel to the arrays after it.
    word_index: np.ndarray
    pair_keys: np.ndarray
    pair_chance: np.ndarray
    pair_capitalised: np.ndarray  # [slots, 2]: 0 for unknown, else 1 + 254 * the share
    letter_model: np.ndarray  # log P(kind | three before) in this language's words
    foreign_letter_model: np.ndarray


@njit(cache=True, forceinline=True)
def fold(code: int) -> int:
    return code - MAX_LETTERS if code >= FIRST_UPPER else code


@njit(cache=True)
def length_of(word: np.ndarray) -> int:
    length = 0
    while length < WIDTH and word[length]:
        length += 1
    return length


@njit(cache=True, forceinline=True)
def extended_key(key: np.uint64, code: int) -> np.uint64:
    return (key ^ np.uint64(code)) * np.uint64(0x100000001B3)


@njit(cache=True)
def word_key(word: np.ndarray, start: int, end: int) -> np.uint64:
    """A hash that ignores letter case (FNV-1a), and is never 0."""
    key = EMPTY_KEY
    for position in range(start, end):
        key = extended_key(key, fold(word[position]))
    return key | np.uint64(1 << 63)


@njit(cache=True)
def word_keys(words: np.ndarray) -> np.ndarray:
    keys = np.empty(len(words), np.uint64)
    for row in range(len(words)):
        keys[row] = word_key(words[row], 0, length_of(words[row]))
    return keys


@njit(cache=True, forceinline=True)
def pair_key(first: int, second: int) -> np.uint64:
    return np.uint64((int64(first) << 32 | int64(second)) + 1)


@njit(cache=True, forceinline=True)
def home_of(table: np.ndarray, key: np.uint64) -> int:
    """The slot at which the search for a key begins."""
    spread = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    return int64((spread * np.uint64(len(table))) >> np.uint64(32))


@njit(cache=True, forceinline=True)
def slot_of(table: np.ndarray, key: np.uint64) -> int:
    """Where the key is, or else the empty slot where it would go."""
    slot = home_of(table, key)
    while table[slot] != key and table[slot] != 0:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@njit(cache=True)
def fill_table(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A table of these keys, and each key's slot in it."""
    table, slots = np.zeros(len(keys) * 7 // 4 + 8, np.uint64), np.empty(len(keys), np.int64)
    for index in range(len(keys)):
        slots[index] = slot_of(table, keys[index])
        table[slots[index]] = keys[index]
    return table, slots


@njit(cache=True, forceinline=True)
def letter_kind(code: int) -> int:
    """0 is a word's edge, 1 a digit and 2 a mark; then come the letters, the rarest sharing a kind."""
    if code >= FIRST_LOWER:
        return min(fold(code) - FIRST_LOWER + 3, _RARE_LETTER)
    if code == 0:
        return 0
    return 1 if FIRST_DIGIT <= code < FIRST_MARK else 2


@njit(cache=True)
def letters_log_chance(model: np.ndarray, word: np.ndarray, start: int, end: int) -> float:
    """The log probability of word[start:end] given what precedes it. The edge after a word is a position."""
    gram, total = 0, 0.0
    for position in range(max(start - 3, 0), end):
        kind = letter_kind(word[position])
        gram = (gram * LETTER_KINDS + kind) % LETTER_KINDS**4
        if position >= start:
            total += model[gram] - (2.3 if kind in (1, 2, _RARE_LETTER) else 0.0)  # One in ten of its kind.
    return total


@njit(cache=True)
def count_letters(words: np.ndarray, weights: np.ndarray) -> np.ndarray:
    counts = np.zeros(LETTER_KINDS**4)
    for row in range(len(words)):
        gram = 0
        for position in range(length_of(words[row]) + 1):
            gram = (gram * LETTER_KINDS + letter_kind(words[row, position])) % LETTER_KINDS**4
            counts[gram] += weights[row]
    return counts
