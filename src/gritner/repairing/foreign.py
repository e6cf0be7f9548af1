"""How likely a spelling is as a word of some other language, which repair should leave alone."""

from typing import Any

import numpy as np

from gritner.knowledge.compiling import leaf
from gritner.knowledge.lexicon_tables import Tables, slot_of, word_key
from gritner.repairing.shortlist import FIXED
from gritner.repairing.unknown import spelling_log_chance

_LOG_FORM = np.log(np.array([0.75, 0.2, 0.02]))


@leaf
def foreign_chance(tables: Tables, written: Any, mode: int) -> float:
    """`written` is the spelling's first CANDIDATE."""
    chance, length = np.exp(np.float64(written.log_prior)), np.int64(written.length)
    if mode != FIXED:
        common = tables.foreign_chance[slot_of(tables.foreign_keys, word_key(written.meant, 0, length))]
        spelt = np.exp(spelling_log_chance(tables.foreign_letter_model, written.meant, length))
        as_name = 0.5 * chance if written.form else 0.0  # Names are the same in every language.
        chance = (0.3 * common + 0.5 * spelt) * np.exp(_LOG_FORM[written.form]) + as_name
    return chance + 1e-200
