"""Which words may have been run together."""

import numpy as np
from numba import njit

from gritner.knowledge.alphabet import NOTHING
from gritner.knowledge.lexicon_tables import Tables, length_of, letters_log_chance, slot_of, word_key

MAX_PIECES = 8
_UNKNOWN = -24.0
_CUT = -5.0
_DAMAGED = -4.0
_DOUBT = 9.0  # Damaged pieces may score this far below the whole, since repair has yet to mend them.
# Word lists hold nearly every short string, so a short piece has to be a common word. By length:
_LEAST_LOG_PRIOR = np.log(np.array([1, 4e-3, 2e-4, 1e-5, 1e-6, 2e-7]))


@njit(cache=True, _nrt=False)
def _log_prior(tables: Tables, word: np.ndarray, start: int, end: int) -> float:
    index = tables.word_index[slot_of(tables.word_keys, word_key(word, start, end))]
    return tables.log_prior[index] if index >= 0 else _UNKNOWN - 2 * max(end - start - 8, 0)


@njit(cache=True, nogil=True)
def log_priors(tables: Tables, words: np.ndarray) -> np.ndarray:
    found = np.empty(len(words))
    for row in range(len(words)):
        found[row] = _log_prior(tables, words[row], 0, length_of(words[row]))
    return found


@njit(cache=True, nogil=True)
def compound_log_priors(tables: Tables, words: np.ndarray) -> np.ndarray:
    """Each word's best score as a run of known words of three letters or more, and of single letters."""
    found, best = np.empty(len(words)), np.zeros(words.shape[1] + 1)
    for row in range(len(words)):
        length = length_of(words[row])
        for end in range(1, length + 1):
            best[end] = best[end - 1] + _UNKNOWN / 3
            for start in range(max(end - 2, 1)):
                best[end] = max(best[end], best[start] + _log_prior(tables, words[row], start, end))
        found[row] = best[length]
    return found


@njit(cache=True, nogil=True)
def find_cuts(tables: Tables, words: np.ndarray, is_garbled: bool) -> np.ndarray:
    """For each word, a bit for each position at which it falls into known words; 0 if it is better whole.

    In garbled text, an unknown word may also fall into pieces that are only spelt like words.
    """
    cuts = np.zeros(len(words), np.int64)
    for row in range(len(words)):
        word = words[row]
        length = length_of(word)
        whole = _log_prior(tables, word, 0, length)
        if whole <= -13:
            cuts[row] = _best_cuts(tables, word[:length], whole - 1, False)
        if is_garbled and whole <= _UNKNOWN and not cuts[row]:
            cuts[row] = _best_cuts(tables, word[:length], _spelt(tables, word[:length]) - _DOUBT, True)
    return cuts


@njit(cache=True)
def _best_cuts(tables: Tables, word: np.ndarray, least: float, may_be_damaged: bool) -> int:
    best, cuts = np.full(len(word) + 1, -np.inf), np.zeros(len(word) + 1, np.int64)
    best[0] = -_CUT
    for end in range(1, len(word) + 1):
        is_last = end == len(word)
        for start in range(is_last, end - (is_last and may_be_damaged)):  # Or any ending would come off.
            if best[start] > least:
                piece = _log_prior(tables, word, start, end)
                if piece < _LEAST_LOG_PRIOR[min(end - start, 5)]:
                    piece = _spelt(tables, word[start:end]) if may_be_damaged and end - start > 2 else -np.inf
                if best[start] + piece + _CUT > best[end]:
                    best[end], cuts[end] = best[start] + piece + _CUT, cuts[start] | 1 << start
    return cuts[-1] & ~1 if best[-1] > least else 0


@njit(cache=True)
def _spelt(tables: Tables, piece: np.ndarray) -> float:
    """Its log chance as a damaged word."""
    word = np.append(piece, np.uint8(NOTHING))
    return _DAMAGED + letters_log_chance(tables.letter_model, word, 0, len(word))
