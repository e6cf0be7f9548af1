"""Which words may have been run together."""

import numpy as np
from numba import njit

from gritner.knowledge.lexicon_tables import Tables, length_of, slot_of, word_key

MAX_PIECES = 8
_UNKNOWN = -24.0
_CUT = -5.0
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
def find_cuts(tables: Tables, words: np.ndarray) -> np.ndarray:
    """For each word, a bit for each position at which it falls into known words; 0 if it is better whole."""
    cuts = np.zeros(len(words), np.int64)
    best, best_cuts = np.empty(words.shape[1]), np.zeros(words.shape[1], np.int64)
    for row in range(len(words)):
        word = words[row]
        length = length_of(word)
        whole = _log_prior(tables, word, 0, length)
        if whole > -13:
            continue
        best[0] = -_CUT
        for end in range(1, length + 1):
            best[end] = -np.inf
            for start in range(1 if end == length else 0, end):
                if best[start] > whole:
                    piece = _log_prior(tables, word, start, end)
                    score = best[start] + piece + _CUT
                    if piece >= _LEAST_LOG_PRIOR[min(end - start, 5)] and score > best[end]:
                        best[end], best_cuts[end] = score, best_cuts[start] | 1 << start
        if best[length] > whole - 1:
            cuts[row] = best_cuts[length] & ~1
    return cuts
