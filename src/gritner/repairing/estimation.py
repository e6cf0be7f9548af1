"""Fitting the noise and the vocabulary to one stretch of text, by expectation maximisation."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gritner.knowledge.alphabet import SPACE
from gritner.knowledge.lexicon_tables import Tables, word_keys
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.alignment import MAX_EDITS
from gritner.repairing.constants import FITTED, Constants
from gritner.repairing.error_model import NO_EDIT, SHOUT, SYMBOLS, ErrorModel
from gritner.repairing.foreign import foreign_chances
from gritner.repairing.lattice import build_lattice, forward_backward, weigh_arcs
from gritner.repairing.shortlist import FIXED
from gritner.repairing.slots import Layout
from gritner.repairing.spacing import MAX_PIECES

ROUNDS = 4
SHORT = 3  # Shorter words are so often abbreviations that they do not count towards the rates.


@dataclass
class Noise:
    """What is expected of a text before it is seen."""

    rates: np.ndarray
    confusions: np.ndarray = field(default_factory=lambda: np.ones(SYMBOLS**2))  # A factor for each edit.


TYPED, ON_PAGES = Noise(FITTED.typed_rates), Noise(FITTED.page_rates)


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
        constants: Constants = FITTED,
    ) -> None:
        self._tuned = constants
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
            tables, lattice, candidates, self._priors, opens_sentence, constants
        )
        self._number_words()
        self._fit()

    @cached_property
    def capitals(self) -> np.ndarray:
        """For each of the text's words, the chance that it is meant to start with a capital."""
        source = self._layout.slots["source"][self.lattice.slot]
        has_capital = (self.candidates["form"] != LOWER)[self.lattice.candidate] & (source % MAX_PIECES == 0)
        return np.bincount(source // MAX_PIECES, self.posterior * has_capital)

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
        self._form_share = np.where(is_known, tables.forms[candidates["word"], form], 1 / 3)
        is_join = (layout.codes == SPACE).any(axis=1)[self._spelling]
        is_name = (form[written] != LOWER) & ~candidates["is_irregular"][written]
        self._replaces_word = (
            np.where(is_known[written] | is_join, 1, self._tuned.new_name * is_name) * self._is_edited
        )
        self._is_short = np.minimum(candidates["length"], candidates["length"][written]) < SHORT
        stems = np.ascontiguousarray(candidates["meant"][:, :4]).view(np.uint32).ravel()
        self._is_relative = (stems == stems[written]) & self._is_edited
        rare_weight = np.where(
            ~self._is_edited & (form != LOWER), self._tuned.repeat_name, self._tuned.repeat_rare
        )
        self._repeat_weight = np.where(self._priors < self._tuned.rare, rare_weight, 1)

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
            piece_priors = np.log(priors[self.written[pieces["spelling"]]])
            nodes, group = np.unique(pieces["source"] // MAX_PIECES, return_inverse=True)
            whole = slots["spelling"][np.searchsorted(slots["source"], nodes * MAX_PIECES)]
            compounds = self._tuned.compound * np.exp(np.bincount(group, piece_priors))
            priors[self.written[whole]] = np.maximum(priors[self.written[whole]], compounds)
        return priors

    def _fit(self) -> None:
        lattice = self.lattice
        self.rates = np.maximum(self._tuned.first_rates, self._expected.rates)
        self.posterior, self._arc_posterior = np.zeros(len(lattice.slot)), np.zeros(len(self._firsts))
        self.foreign = np.zeros(len(self._boundaries))
        self.edit_counts: np.ndarray = np.zeros(len(self.edits))
        self.characters = 0.0
        self._own_share = (
            self._tuned.own_words
            * len(self._layout.slots)
            / (len(self._layout.slots) + self._tuned.own_words_half)
        )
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
        own = step * (same_form.clip(0) + self._tuned.other_forms * self._form_share * same_word.clip(0))
        is_real_word = self._priors[self.written] > self._tuned.rare
        own[self.written] += (
            self._tuned.related_words * np.bincount(self._spelling, own * self._is_relative) * is_real_word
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
        unit = (self._tuned.own_pairs / (others + self._tuned.own_pairs_half))[self._firsts]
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
        excess = ((self.edit_counts[edits] - uses[:, None]).clip(0) + self._tuned.confusion_prior) / (
            expected[edits] + self._tuned.confusion_prior
        )
        logs = np.log(np.where(edits == 0, 1, (chance[edits] * excess).clip(max=0.9))).sum(axis=1)
        logs -= self.rates.sum() * self._lengths
        trust = np.log1p((self._tuned.clean_rate / self.rates.sum()) ** 2)
        logs -= trust * self._replaces_word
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
        self.kind_counts *= (self.characters + self._tuned.prior_characters) / (
            long_uses @ self._lengths + self._tuned.prior_characters
        )
        self.rates = (self.kind_counts + self._tuned.prior_characters * self._expected.rates) / (
            self.characters + self._tuned.prior_characters
        )

    def _find_foreign(self, log_forward: np.ndarray) -> None:
        slots = self._layout.slots
        words = slots[(slots["target"] - slots["source"] == MAX_PIECES) & (slots["edit"] == NO_EDIT)]
        step = self._own_share / len(slots)
        logs = np.log(self.foreign_chances) + _repetition_gain(self.foreign_chances, self._repeats, step)
        logs[0] = 0  # The end of a sentence.
        log_odds = np.bincount(words["sentence"], logs[words["spelling"]])[:-1] - np.diff(
            log_forward[self._boundaries]
        )
        odds, share = np.exp(log_odds.clip(-30, 30)), self._tuned.foreign_prior
        for _ in range(3):
            foreign = share * odds / (share * odds + 1 - share)
            share = (foreign.sum() + self._tuned.foreign_prior) / (len(foreign) + 1)
        self.foreign[:-1] = foreign


def _groups(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _repetition_gain(chance: np.ndarray, repeats: np.ndarray, step: float) -> np.ndarray:
    """For each occurrence, the log gain if every one after the first is drawn from those before it."""
    return (repeats - 1) / repeats * np.log1p(step * repeats / 2 / chance)
