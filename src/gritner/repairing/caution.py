"""Which repairs are sure enough to show. A wrongly changed name costs a reader more than a missed typo."""

from typing import NamedTuple

import numpy as np

from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.error_model import ErrorModel

NOISY = 0.03  # Edits a character. Below this, an odd name is more likely odd than damaged.
SURE, VERY_SURE = 0.5, 0.9
WELL_KNOWN = np.log(1e-6)
WELL_READ = 0.9


class Choices(NamedTuple):
    """One entry for each word of a reading."""

    written: np.ndarray  # The candidate that is the spelling as it stands.
    chosen: np.ndarray
    chance: np.ndarray
    confidence: np.ndarray  # The OCR engine's, or NaN.


def is_sure(
    choices: Choices, forms: np.ndarray, errors: ErrorModel, rate: float, is_page: bool
) -> np.ndarray:
    written, chosen, chance, confidence = choices
    edits = chosen["edits"]
    is_one_edit = edits[:, 1] == 0
    is_common = (
        (chosen["word"] > UNKNOWN) & (forms[chosen["word"], LOWER] > 0.9) & (chosen["log_prior"] > WELL_KNOWN)
    )
    is_name = (written["form"] != LOWER) | (chosen["form"] != LOWER)
    sure = ~chosen["is_guess"] & (chance >= SURE)
    if rate < NOISY:
        sure &= ~is_name | ((chance >= VERY_SURE) & (chosen["log_prior"] > WELL_KNOWN) & is_one_edit)

    # Shakspeare is what its writer wrote.
    may_be_variant = (
        (written["form"] != LOWER) & (chosen["form"] != LOWER) & ~written["is_irregular"] & ~is_common
    )
    if is_page:
        is_variant = ~errors.is_misreading[edits].all(axis=1) | (confidence >= WELL_READ)
    else:
        is_variant = (
            (written["word"] > UNKNOWN) & errors.is_respelling[edits].all(axis=1) & (rate < 3 * NOISY)
        )
    return sure & ~(may_be_variant & is_variant)


def suits_a_name(written: str, repaired: str) -> bool:
    """For words that a tagger took for a name, in nearly clean typed text: acer is no typo for acre."""
    if written.lower() == repaired.lower():
        return written.islower()
    return all(word.isalpha() and word[0].isupper() for word in (written.replace(" ", ""), repaired))
