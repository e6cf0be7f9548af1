"""How often one text has each kind of noise and each edit, and so how likely each candidate's edits are."""

from typing import NamedTuple

import numpy as np

from gritner.knowledge.compiling import helper, leaf
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.alignment import MAX_EDITS
from gritner.repairing.constants import Constants
from gritner.repairing.error_model import KINDS, NO_EDIT, SYMBOLS, EditTables
from gritner.repairing.grouping import numbered
from gritner.repairing.shortlist import FIXED

SHORT = 3  # Shorter words are so often abbreviations that they do not count towards the rates.
_KINDS = len(KINDS)
_EDITED = np.dtype(
    [
        ("edits", "i4", (MAX_EDITS,)),
        ("length", "f8"),  # The characters that noise may reach.
        ("replaces_word", "f8"),  # How far it goes against a word that is right as written.
        ("is_short", "?"),
    ],
    align=True,
)


class EditRates(NamedTuple):
    """Only the edits that the text's candidates need are weighed. They go by their places in `edits`."""

    edits: np.ndarray  # NO_EDIT comes first.
    chances: np.ndarray  # [edits, KINDS]
    exposure: np.ndarray  # [edits]
    of_candidates: np.ndarray
    of_slots: np.ndarray
    # These change in each round.
    counts: np.ndarray  # [edits]
    kind_counts: np.ndarray  # [KINDS]
    rates: np.ndarray  # [KINDS], in edits a character.
    characters: np.ndarray  # [1]


@helper
def edit_rates(
    errors: EditTables,
    expected_rates: np.ndarray,
    confusions: np.ndarray,
    slots: np.ndarray,
    spelt: np.ndarray,
    candidates: np.ndarray,
    counts: np.ndarray,
    tuned: Constants,
) -> EditRates:
    """Where estimation starts."""
    keys, used = np.empty(1 + MAX_EDITS * len(candidates) + len(slots), np.uint64), 1
    keys[0] = NO_EDIT + 1
    for candidate in candidates:
        for edit in candidate.edits:
            keys[used] = edit + 1
            used += edit != NO_EDIT
    for slot in slots:
        keys[used] = slot.edit + 1
        used += 1
    numbers, size = numbered(keys[:used]), 0
    edits = np.empty(used, np.int64)
    for index in range(used):
        edits[numbers[index]], size = np.int64(keys[index]) - 1, max(size, numbers[index] + 1)
    chances, exposure, rates = np.empty((size, _KINDS)), np.empty(size), np.empty(_KINDS)
    for kind in range(_KINDS):
        rates[kind] = max(tuned.first_rates[kind], expected_rates[kind])
    for index in range(size):
        exposure[index] = errors.exposure[edits[index] // SYMBOLS]
        for kind in range(_KINDS):
            chances[index, kind] = errors.chances[edits[index], kind] * confusions[edits[index]]

    edited, first, used = np.empty(len(candidates), _EDITED), 0, 1
    for spelling in range(len(spelt)):
        written = candidates[first]
        is_name = written.form != LOWER and not written.is_irregular
        trust = 1.0 if written.word > UNKNOWN or spelt[spelling].has_space else tuned.new_name * is_name
        for index in range(first, first + counts[spelling]):
            one, candidate = edited[index], candidates[index]
            one.length = 0 if spelt[spelling].mode == FIXED else candidate.length
            one.replaces_word = trust * (candidate.edits[0] != NO_EDIT)
            one.is_short = min(candidate.length, written.length) < SHORT
            for rank in range(MAX_EDITS):
                one.edits[rank] = numbers[used] if candidate.edits[rank] != NO_EDIT else 0
                used += candidate.edits[rank] != NO_EDIT
        first += counts[spelling]
    return EditRates(
        edits[:size],
        chances,
        exposure,
        edited,
        numbers[used:],
        np.zeros(size),
        np.zeros(_KINDS),
        rates,
        np.zeros(1),
    )


@leaf
def total_rate(rates: np.ndarray) -> float:
    total = 0.0
    for rate in rates:
        total += rate
    return total


@leaf
def chance_at(rates: np.ndarray, chances: np.ndarray, edit: int) -> float:
    total = 0.0
    for kind in range(_KINDS):
        total += chances[edit, kind] * rates[kind]
    return total


@helper
def weigh_edits(noise: EditRates, uses: np.ndarray, tuned: Constants) -> tuple[np.ndarray, np.ndarray]:
    """log P(seen | meant) of candidates and slots. An edit gains if other words have it unusually often."""
    chance, expected = np.empty(len(noise.edits)), np.empty(len(noise.edits))
    for edit in range(len(chance)):
        chance[edit] = chance_at(noise.rates, noise.chances, edit)
        expected[edit] = chance[edit] * noise.exposure[edit] * noise.characters[0] + tuned.confusion_prior
    rate = total_rate(noise.rates)
    trust = np.log1p((tuned.clean_rate / rate) ** 2)
    logs, slot_logs = np.empty(len(uses)), np.zeros(len(noise.of_slots))
    for index in range(len(uses)):
        one, total = noise.of_candidates[index], 0.0
        for edit in one.edits:
            if not edit:
                break
            excess = (max(noise.counts[edit] - uses[index], 0.0) + tuned.confusion_prior) / expected[edit]
            total += np.log(min(chance[edit] * excess, 0.9))
        logs[index] = total - rate * one.length - trust * one.replaces_word
    for slot in range(len(slot_logs)):
        if noise.of_slots[slot]:
            slot_logs[slot] = np.log(chance[noise.of_slots[slot]]) - trust
    return logs, slot_logs


@helper
def count_edits(
    noise: EditRates, uses: np.ndarray, slot_uses: np.ndarray, expected_rates: np.ndarray, tuned: Constants
) -> None:
    """Set the counts and rates from how often each candidate and slot is used."""
    counts, rates, kind_counts = noise.counts, noise.rates, noise.kind_counts
    in_long_words, characters, long_characters = np.zeros(len(counts)), 0.0, 0.0
    counts[:] = 0
    for index in range(len(uses)):
        one = noise.of_candidates[index]
        long_uses = 0.0 if one.is_short else uses[index]
        characters += uses[index] * one.length
        long_characters += long_uses * one.length
        for edit in one.edits:
            if not edit:
                break
            counts[edit] += uses[index]
            in_long_words[edit] += long_uses
    for slot in range(len(slot_uses)):
        edit = noise.of_slots[slot]
        if edit:
            counts[edit] += slot_uses[slot]
            in_long_words[edit] += slot_uses[slot]
    kind_counts[:] = 0
    for edit in range(1, len(counts)):
        unit = in_long_words[edit] / chance_at(rates, noise.chances, edit)
        for kind in range(_KINDS):
            kind_counts[kind] += unit * noise.chances[edit, kind] * rates[kind]
    prior = tuned.prior_characters
    for kind in range(_KINDS):
        kind_counts[kind] *= (characters + prior) / (long_characters + prior)
        rates[kind] = (kind_counts[kind] + prior * expected_rates[kind]) / (characters + prior)
    noise.characters[0] = characters
