"""Fitting the noise and the vocabulary to one stretch of text, by expectation maximisation."""

from dataclasses import dataclass, field

import numpy as np

from gritner.knowledge.alphabet import SPACE
from gritner.knowledge.lexicon_tables import Tables, word_keys
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.alignment import MAX_EDITS
from gritner.repairing.error_model import KINDS, NO_EDIT, SHOUT, SYMBOLS, ErrorModel
from gritner.repairing.foreign import foreign_chances
from gritner.repairing.lattice import build_lattice, forward_backward, weigh_arcs
from gritner.repairing.shortlist import FIXED
from gritner.repairing.slots import Layout
from gritner.repairing.spacing import MAX_PIECES

ROUNDS = 4
# Each array of rates is in edits a character, for each of error_model.KINDS.
FIRST_RATES = np.array([0.03, 0.01, 0.01, 0.01, 0.003, 0.002, 0.003])
COMPOUND = 0.02  # A new word is often two in one, which must not pass for a lost space.
PRIOR_CHARACTERS = 30.0  # How much text the expected rates are worth.
CONFUSION_PRIOR = 2.0  # How many sightings of one edit the tables are worth.
CLEAN_RATE = 0.015  # Well below this rate of edits, a known word is taken to be what it seems.
NEW_NAME = 0.5  # An unknown name gets this share of that trust.
SHORT = 3  # Shorter words are so often abbreviations that they do not count towards the rates.
OCR_BURST = 2.0  # OCR's errors cluster, so in a word that is plainly damaged each edit gains this much.
BURST_RATE = 0.25  # It never lifts the rate of edits above this, or a damaged name could pass for any word.
OWN_WORDS, OWN_WORDS_HALF = 0.15, 100.0  # The text's own words take this share, half of it at that length.
OWN_PAIRS, OWN_PAIRS_HALF = 0.25, 2.0
RELATED_WORDS = 0.2  # A text that speaks of Bosnians is likely to speak of Bosnia.
OTHER_FORMS = 0.1  # How much a word in one letter case speaks for its other forms.
# Errors repeat too, so a rare spelling earns only part of the gain from being repeated.
RARE, REPEAT_NAME, REPEAT_RARE = 1e-6, 0.5, 0.35
FOREIGN_PRIOR = 0.003
_UNKNOWN_FORMS = np.array([0.1, 0.7, 0.2])


@dataclass
class Noise:
    """What is expected of a text before it is seen."""

    rates: np.ndarray
    confusions: np.ndarray = field(default_factory=lambda: np.ones(SYMBOLS**2))  # A factor for each edit.


TYPED = Noise(np.array([0.002, 0.004, 0.004, 0.002, 0.001, 0.001, 0.0005]))
ON_PAGES = Noise(np.array([0.0005, 0.0002, 0.0005, 0.01, 0.002, 0.0005, 0.0005]))


class Estimate:
    """After construction: `posterior` for each edge, `foreign` for each sentence, and the noise's `rates`."""

    def __init__(
        self,
        tables: Tables,
        errors: ErrorModel,
        expected: Noise,
        layout: Layout,
        candidates: np.ndarray,
        counts: np.ndarray,
    ) -> None:
        self._layout, self.candidates, self._expected = layout, candidates, expected
        slots = layout.slots
        self.lattice = lattice = build_lattice(slots, counts)
        self._spelling = np.repeat(np.arange(len(counts)), counts)  # [candidates]
        self.written = np.cumsum(counts) - counts  # [spellings]
        self._repeats = np.bincount(slots["spelling"], minlength=len(counts))
        self._boundaries = np.flatnonzero(slots["spelling"][lattice.slot] == 0)  # Edges.
        self._sentence = slots["sentence"][lattice.slot]  # [edges]
        self._is_edited = candidates["edits"][:, 0] != NO_EDIT
        self._evidence = np.zeros(len(lattice.slot))
        is_unknown = candidates["word"][lattice.candidate] <= UNKNOWN
        self._evidence[is_unknown & (slots["edit"][lattice.slot] == SHOUT)] -= 30  # It may be an acronym.
        self.foreign_chances = foreign_chances(tables, candidates[self.written], layout.modes)

        self._number_edits(errors)
        self._priors = self._with_compounds(np.exp(candidates["log_prior"].astype(np.float64)))
        self._describe_candidates(tables)
        opens_sentence = slots["source"] == slots["target"][slots["spelling"] == 0][slots["sentence"]]
        self._firsts, self._seconds, self._arc_chances = weigh_arcs(
            tables, lattice, candidates, self._priors, opens_sentence
        )
        self._number_words()
        self._fit()

    def _number_edits(self, errors: ErrorModel) -> None:
        """Only the edits that this text's candidates need are weighed."""
        edits, slot_edits = self.candidates["edits"], self._layout.slots["edit"]
        self.edits, numbers = np.unique(
            np.concatenate([[NO_EDIT], edits.ravel(), slot_edits]), return_inverse=True
        )
        self._candidate_edits = numbers[1 : -len(slot_edits)].reshape(edits.shape)
        self._slot_edits = numbers[-len(slot_edits) :]
        self._edit_chances = errors.chances[self.edits] * self._expected.confusions[self.edits, None]
        self._exposure = errors.exposure[self.edits // SYMBOLS]

    def _describe_candidates(self, tables: Tables) -> None:
        candidates, layout, written = self.candidates, self._layout, self.written[self._spelling]
        form, is_known = candidates["form"], candidates["word"] > UNKNOWN
        self._lengths = np.where(layout.modes[self._spelling] == FIXED, 0.0, candidates["length"])
        self._form_share = np.where(is_known, tables.forms[candidates["word"], form], _UNKNOWN_FORMS[form])
        is_join = (layout.codes == SPACE).any(axis=1)[self._spelling]
        is_name = (form[written] != LOWER) & ~candidates["is_irregular"][written]
        self._replaces_word = np.where(is_known[written] | is_join, 1, NEW_NAME * is_name) * self._is_edited
        self._is_short = np.minimum(candidates["length"], candidates["length"][written]) < SHORT
        stems = np.ascontiguousarray(candidates["meant"][:, :4]).view(np.uint32).ravel()
        self._is_relative = (stems == stems[written]) & self._is_edited
        rare_weight = np.where(~self._is_edited & (form != LOWER), REPEAT_NAME, REPEAT_RARE)
        self._repeat_weight = np.where(self._priors < RARE, rare_weight, 1)
        is_garbled = (self._priors[written] < RARE / 10) & is_known
        self._further_edits = (np.count_nonzero(candidates["edits"], axis=1) - 1 + is_garbled).clip(0)

    def _number_words(self) -> None:
        """Groups of candidates, edges and arcs that mean the same, in the whole text and in one place."""
        candidates, lattice = self.candidates, self.lattice
        self._word = _groups(
            word_keys(np.ascontiguousarray(candidates["meant"])) ^ candidates["is_irregular"]
        )
        self._form = 3 * self._word + candidates["form"]
        self._word_of_spelling = _groups(self._word << 32 | self._spelling)
        word = self._word[lattice.candidate]
        self._word_here = _groups(word << 32 | lattice.slot)
        self._pair = _groups(word[self._firsts] << 32 | word[self._seconds])
        self._pair_here = _groups(self._pair << 32 | lattice.slot[self._seconds])
        # Short tokens turn into one another so easily that they would vouch for each other's repairs.
        is_plain = (~self._is_edited | (candidates["length"] > 2))[lattice.candidate]
        self._is_telling = is_plain[self._firsts] & is_plain[self._seconds]

    def _with_compounds(self, priors: np.ndarray) -> np.ndarray:
        slots = self._layout.slots
        pieces = slots[slots["target"] - slots["source"] < MAX_PIECES]
        if len(pieces):
            piece_priors = np.log(priors[self.written[pieces["spelling"]]].clip(max=3e-4))
            nodes, group = np.unique(pieces["source"] // MAX_PIECES, return_inverse=True)
            whole = slots["spelling"][np.searchsorted(slots["source"], nodes * MAX_PIECES)]
            compounds = COMPOUND * np.exp(np.bincount(group, piece_priors))
            priors[self.written[whole]] = np.maximum(priors[self.written[whole]], compounds)
        return priors

    def _fit(self) -> None:
        lattice = self.lattice
        self.rates = np.maximum(FIRST_RATES, self._expected.rates)
        self.posterior, self._arc_posterior = np.zeros(len(lattice.slot)), np.zeros(len(self._firsts))
        self.foreign = np.zeros(len(self._boundaries))
        self.edit_counts: np.ndarray = np.zeros(len(self.edits))
        self.characters = 0.0
        self._own_share = OWN_WORDS * len(self._layout.slots) / (len(self._layout.slots) + OWN_WORDS_HALF)
        uses: np.ndarray = np.zeros(len(self.candidates))
        for _ in range(ROUNDS):
            own, repetition = self._own_words(uses)
            log_emissions = self._log_edits(uses) + repetition[lattice.candidate] + self._evidence
            self.posterior, self._arc_posterior, log_forward = forward_backward(
                lattice, self._with_own_pairs(own), log_emissions
            )
            self._find_foreign(log_forward)
            native = self.posterior * (1 - self.foreign[self._sentence])
            uses = np.bincount(lattice.candidate, native)
            self._count_edits(uses, np.bincount(lattice.slot, native))

    def _own_words(self, uses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's chance as a word that other spellings in the text stand for, and its log gain
        from its own spelling being repeated: a rare word is a surprise only once, and an error every time.
        """
        step = self._own_share / len(self._layout.slots)
        same_form = np.bincount(self._form, uses)[self._form] - uses
        same_word = (
            np.bincount(self._word, uses)[self._word] - np.bincount(self._spelling, uses)[self._spelling]
        )
        own = step * (same_form.clip(0) + OTHER_FORMS * self._form_share * same_word.clip(0))
        is_real_word = self._priors[self.written] > RARE
        own[self.written] += (
            RELATED_WORDS * np.bincount(self._spelling, own * self._is_relative) * is_real_word
        )
        in_any_form = np.bincount(self._word_of_spelling, self._priors + own)[self._word_of_spelling]
        gain = _repetition_gain(in_any_form, self._repeats[self._spelling], step)
        return own, gain * self._repeat_weight

    def _with_own_pairs(self, own: np.ndarray) -> np.ndarray:
        candidate = self.lattice.candidate
        chances = (1 - self._own_share) * self._arc_chances + own[candidate][self._seconds]
        word = self._word[candidate]
        others = (
            np.bincount(word, self.posterior)[word]
            - np.bincount(self._word_here, self.posterior)[self._word_here]
        ).clip(0)
        unit = (OWN_PAIRS / (others + OWN_PAIRS_HALF))[self._firsts]
        sightings = self._arc_posterior * self._is_telling
        pairs = (
            np.bincount(self._pair, sightings)[self._pair]
            - np.bincount(self._pair_here, sightings)[self._pair_here]
        ).clip(0)
        form = self._form[candidate]
        forms = (np.bincount(form, self.posterior)[form] - self.posterior + self._form_share[candidate]) / (
            others + 1
        )
        return chances * (1 - unit * others[self._firsts]) + unit * pairs * forms[self._seconds]

    def _log_edits(self, uses: np.ndarray) -> np.ndarray:
        """log P(seen | meant) for each edge. An edit gains if other words have it more than expected."""
        chance = self._edit_chances @ self.rates
        expected = chance * self._exposure * self.characters
        edits = self._candidate_edits
        excess = ((self.edit_counts[edits] - uses[:, None]).clip(0) + CONFUSION_PRIOR) / (
            expected[edits] + CONFUSION_PRIOR
        )
        logs = np.log(np.where(edits == 0, 1, (chance[edits] * excess).clip(max=0.9))).sum(axis=1)
        logs -= self.rates.sum() * self._lengths
        trust = np.log1p((CLEAN_RATE / self.rates.sum()) ** 2)
        logs -= trust * self._replaces_word
        ocr_rate = self.rates[KINDS.index("ocr")]
        burst = np.log(BURST_RATE / ocr_rate).clip(0, OCR_BURST)
        logs += burst * ocr_rate / self.rates.sum() * self._further_edits
        slot_logs = np.where(self._slot_edits == 0, 0, np.log(chance)[self._slot_edits] - trust)
        return logs[self.lattice.candidate] + slot_logs[self.lattice.slot]

    def _count_edits(self, uses: np.ndarray, slot_uses: np.ndarray) -> None:
        def counted(uses: np.ndarray) -> np.ndarray:
            size = len(self.edits)
            counts = np.bincount(self._candidate_edits.ravel(), np.repeat(uses, MAX_EDITS), size)
            counts += np.bincount(self._slot_edits, slot_uses, size)
            counts[NO_EDIT] = 0
            return counts

        long_uses = uses * ~self._is_short
        self.edit_counts, self.characters = counted(uses), float(uses @ self._lengths)
        blame = self._edit_chances * self.rates
        self.kind_counts = counted(long_uses) @ (blame / blame.sum(axis=1, keepdims=True))
        self.kind_counts *= (self.characters + PRIOR_CHARACTERS) / (
            long_uses @ self._lengths + PRIOR_CHARACTERS
        )
        self.rates = (self.kind_counts + PRIOR_CHARACTERS * self._expected.rates) / (
            self.characters + PRIOR_CHARACTERS
        )

    def _find_foreign(self, log_forward: np.ndarray) -> None:
        slots = self._layout.slots
        words = slots[(slots["target"] - slots["source"] == MAX_PIECES) & (slots["edit"] == NO_EDIT)]
        step = self._own_share / len(slots)
        logs = np.log(self.foreign_chances) + _repetition_gain(self.foreign_chances, self._repeats, step)
        logs[0] = np.log(0.3)  # The end of a sentence.
        log_odds = np.bincount(words["sentence"], logs[words["spelling"]])[:-1] - np.diff(
            log_forward[self._boundaries]
        )
        odds, share = np.exp(log_odds.clip(-30, 30)), FOREIGN_PRIOR
        for _ in range(3):
            foreign = share * odds / (share * odds + 1 - share)
            share = (foreign.sum() + FOREIGN_PRIOR) / (len(foreign) + 1)
        self.foreign[:-1] = foreign


def _groups(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _repetition_gain(chance: np.ndarray, repeats: np.ndarray, step: float) -> np.ndarray:
    """For each occurrence, the log gain if every one after the first is drawn from those before it."""
    return (repeats - 1) / repeats * np.log1p(step * repeats / 2 / chance)
