"""Which words may have been run together."""

import numpy as np

from gritner.knowledge.alphabet import NOTHING, WIDTH
from gritner.knowledge.compiling import helper, kernel, leaf
from gritner.knowledge.lexicon_tables import Tables, length_of, letters_log_chance, slot_of, word_key
from gritner.repairing.shortlist import FIXED

MAX_PIECES = 8
_UNKNOWN = -24.0
_CUT = -5.0
_DAMAGED = -4.0
_DOUBT = 9.0  # Damaged pieces may score this far below the whole, since repair has yet to mend them.
# Word lists hold nearly every short string, so a short piece has to be a common word. By length:
_LEAST_LOG_PRIOR = np.log(np.array([1, 4e-3, 2e-4, 1e-5, 1e-6, 2e-7]))


@leaf
def log_prior(tables: Tables, word: np.ndarray, start: int, end: int) -> float:
    slot = slot_of(tables.word_keys, word_key(word, start, end))
    if tables.word_keys[slot]:
        return tables.log_prior[tables.word_index[slot]]
    return _UNKNOWN - 2 * max(end - start - 8, 0)


@kernel
def log_priors(tables: Tables, spelt: np.ndarray) -> np.ndarray:
    found = np.empty(len(spelt))
    for row in range(len(spelt)):
        found[row] = log_prior(tables, spelt[row].codes, 0, np.int64(spelt[row].length))
    return found


@helper
def compound_log_prior(tables: Tables, word: np.ndarray) -> float:
    """Its best score as a run of known words of three letters or more, and of single letters."""
    best, length = np.zeros(WIDTH + 1), length_of(word)
    for end in range(1, length + 1):
        best[end] = best[end - 1] + _UNKNOWN / 3
        for start in range(max(end - 2, 1)):
            best[end] = max(best[end], best[start] + log_prior(tables, word, start, end))
    return best[length]


@kernel
def find_cuts(tables: Tables, spelt: np.ndarray, is_garbled: bool) -> np.ndarray:
    """For each spelling, a bit for each position at which it falls into known words; 0 if it is better whole.

    In garbled text, an unknown word may also fall into pieces that are only spelt like words.
    """
    cuts = np.zeros(len(spelt), np.int64)
    space = np.empty(WIDTH + 1), np.empty(WIDTH + 1, np.int64), np.empty(WIDTH, np.uint8)
    for row in range(len(spelt)):
        if spelt[row].mode == FIXED:
            continue
        word, length = spelt[row].codes, np.int64(spelt[row].length)
        whole = log_prior(tables, word, 0, length)
        if whole <= -13:
            cuts[row] = _best_cuts(tables, word, length, whole - 1, np.bool_(False), space)
        if is_garbled and whole <= _UNKNOWN and not cuts[row]:
            least = _as_damaged(tables, word, np.int64(0), length, space[2]) - _DOUBT
            cuts[row] = _best_cuts(tables, word, length, least, is_garbled, space)
    return cuts


@kernel
def cut_at_lost_apostrophes(tables: Tables, spelt: np.ndarray, cuts: np.ndarray) -> None:
    for row in range(len(spelt)):
        word, place, length = spelt[row].codes, np.int64(spelt[row].elision), np.int64(spelt[row].length)
        if place and log_prior(tables, word, place, length) > max(
            log_prior(tables, word, 0, length) + 1, -18
        ):
            cuts[row] = 1 << place


@leaf
def _best_cuts(
    tables: Tables,
    word: np.ndarray,
    length: int,
    least: float,
    may_be_damaged: bool,
    space: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> int:
    best, cuts, letters = space
    best[0], cuts[0] = -_CUT, 0
    for end in range(1, length + 1):
        is_last = end == length
        best[end], cuts[end] = -np.inf, 0
        for start in range(is_last, end - (is_last and may_be_damaged)):  # Or any ending would come off.
            if best[start] > least:
                piece = log_prior(tables, word, start, end)
                if piece < _LEAST_LOG_PRIOR[min(end - start, 5)]:
                    is_damaged = may_be_damaged and end - start > 2
                    piece = _as_damaged(tables, word, start, end, letters) if is_damaged else -np.inf
                if best[start] + piece + _CUT > best[end]:
                    best[end], cuts[end] = best[start] + piece + _CUT, cuts[start] | 1 << start
    return cuts[length] & ~1 if best[length] > least else 0


@leaf
def _as_damaged(tables: Tables, word: np.ndarray, start: int, end: int, letters: np.ndarray) -> float:
    """The log chance of this piece as a damaged word."""
    for position in range(start, end):
        letters[position - start] = word[position]
    letters[end - start] = NOTHING
    return _DAMAGED + letters_log_chance(tables.letter_model, letters, 0, end - start + 1)
