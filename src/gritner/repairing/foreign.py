"""How likely a spelling is as a word of some other language, which repair should leave alone."""

import numpy as np
from numba import njit

from gritner.knowledge.lexicon_tables import Tables, slot_of, word_key
from gritner.repairing.shortlist import FIXED
from gritner.repairing.unknown import spelling_log_chance

_LOG_FORM = np.log(np.array([0.75, 0.2, 0.02]))


@njit(cache=True, nogil=True)
def foreign_chances(tables: Tables, written: np.ndarray, modes: np.ndarray) -> np.ndarray:
    """`written` is each spelling's first candidate."""
    chances = np.empty(len(written))
    for index in range(len(written)):
        word, length = written[index], np.int64(written[index].length)
        if modes[index] == FIXED:
            chances[index] = np.exp(np.float64(word.log_prior))
            continue
        common = tables.foreign_chance[slot_of(tables.foreign_keys, word_key(word.meant, 0, length))]
        spelt = np.exp(spelling_log_chance(tables.foreign_letter_model, word.meant, length))
        chances[index] = (0.3 * common + 0.5 * spelt) * np.exp(_LOG_FORM[word.form])
        if word.form:  # Names are the same in every language.
            chances[index] += 0.5 * np.exp(np.float64(word.log_prior))
    return chances + 1e-200
