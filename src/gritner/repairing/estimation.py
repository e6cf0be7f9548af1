"""Fitting the noise and the vocabulary to one stretch of text, by expectation maximisation."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gritner.knowledge.compiling import helper, kernel, leaf
from gritner.knowledge.lexicon_tables import Tables, length_of, pair_key, word_key
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.constants import FITTED, Constants
from gritner.repairing.edit_rates import EditRates, count_edits, edit_rates, weigh_edits
from gritner.repairing.error_model import NO_EDIT, SHOUT, SYMBOLS, EditTables, ErrorModel
from gritner.repairing.foreign import foreign_chance
from gritner.repairing.grouping import firsts_of, numbered, totals
from gritner.repairing.lattice import Lattice, build_lattice, forward_backward, weigh_arcs
from gritner.repairing.slots import Layout
from gritner.repairing.spacing import MAX_PIECES

ROUNDS = 4

_STANDING = np.dtype(  # Of a candidate in its text.
    [
        ("spelling", "i4"),
        ("word", "i4"),  # Groups of candidates that mean the same, with and without regard to letter case.
        ("form", "i4"),
        ("word_of_spelling", "i4"),
        ("repeats", "f8"),  # Of its spelling.
        ("form_share", "f8"),
        ("repeat_weight", "f8"),
        ("is_relative", "?"),  # It starts as the spelling does.
        ("is_plain", "?"),
    ],
    align=True,
)


@dataclass
class Noise:
    """What is expected of a text before it is seen."""

    rates: np.ndarray
    confusions: np.ndarray = field(default_factory=lambda: np.ones(SYMBOLS**2))  # A factor for each edit.


TYPED, ON_PAGES = Noise(FITTED.typed_rates), Noise(FITTED.page_rates)


class Fit(NamedTuple):
    lattice: Lattice
    candidates: np.ndarray
    keys: np.ndarray  # [candidates]: hashes that ignore letter case.
    written: np.ndarray  # [spellings]: the first candidate of each.
    foreign_chances: np.ndarray  # [spellings]
    posterior: np.ndarray  # [edges]
    capitals: np.ndarray  # [words]: the chance that each is meant to start with a capital.
    foreign: np.ndarray  # [sentences + 1]: the chance that each is in another language.
    noise: EditRates


class Estimate:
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
        expectation = errors.tables, expected.rates, expected.confusions
        self.fit = fit = _fit(tables, *expectation, layout.slots, layout.spelt, candidates, counts, constants)
        self.lattice, self.candidates, self.written = fit.lattice, candidates, fit.written
        self.posterior, self.foreign, self.rates = fit.posterior, fit.foreign, fit.noise.rates
        self.rate: float = sum(self.rates.tolist())


class _Arcs(NamedTuple):
    """With groups of edges and of arcs that mean the same, in the whole text and in one slot."""

    firsts: np.ndarray
    seconds: np.ndarray
    chances: np.ndarray
    word_here: np.ndarray  # [edges]
    pair: np.ndarray
    pair_here: np.ndarray


@kernel
def _fit(
    tables: Tables,
    errors: EditTables,
    expected_rates: np.ndarray,
    confusions: np.ndarray,
    slots: np.ndarray,
    spelt: np.ndarray,
    candidates: np.ndarray,
    counts: np.ndarray,
    tuned: Constants,
) -> Fit:
    lattice, written = build_lattice(slots, counts), firsts_of(counts)
    keys = np.empty(len(candidates), np.uint64)
    for index in range(len(candidates)):
        keys[index] = word_key(candidates[index].meant, 0, length_of(candidates[index].meant))
    priors = _priors(slots, candidates, written, tuned.compound)
    standing = _standing(tables, slots, candidates, counts, keys, priors, tuned)
    arcs = _arcs(tables, lattice, slots, candidates, priors, standing, tuned)
    noise = edit_rates(errors, expected_rates, confusions, slots, spelt, candidates, counts, tuned)
    own_share = tuned.own_words * len(slots) / (len(slots) + tuned.own_words_half)
    step = own_share / len(slots)
    foreign_chances = np.empty(len(spelt))
    for index in range(len(spelt)):
        foreign_chances[index] = foreign_chance(tables, candidates[written[index]], spelt[index].mode)
    as_foreign = _foreign_sentences(slots, foreign_chances, written, standing, step)

    edges = len(lattice.slot)
    posterior, arc_posterior, log_emissions = np.zeros(edges), np.zeros(len(arcs.firsts)), np.empty(edges)
    uses, native, foreign = np.zeros(len(candidates)), np.empty(edges), np.zeros(len(as_foreign))
    for _ in range(ROUNDS):
        own, repetition = _own_words(standing, written, priors, uses, step, tuned)
        logs, slot_logs = weigh_edits(noise, uses, tuned)
        for edge in range(edges):
            slot, candidate = lattice.slot[edge], lattice.candidate[edge]
            log_emissions[edge] = logs[candidate] + slot_logs[slot] + repetition[candidate]
            if slots[slot].edit == SHOUT and candidates[candidate].word <= UNKNOWN:
                log_emissions[edge] -= 30  # It may be an acronym.
        chances = _with_own_pairs(lattice, arcs, standing, own, own_share, posterior, arc_posterior, tuned)
        posterior, arc_posterior, log_forward = forward_backward(lattice, chances, log_emissions)
        _find_foreign(lattice, slots, as_foreign, log_forward, tuned.foreign_prior, foreign)
        for edge in range(edges):
            native[edge] = posterior[edge] * (1 - foreign[slots[lattice.slot[edge]].sentence])
        uses = totals(lattice.candidate, native, len(candidates))
        count_edits(noise, uses, totals(lattice.slot, native, len(slots)), expected_rates, tuned)

    capitals = np.zeros(slots[-1].target // MAX_PIECES)
    for edge in range(edges):
        source = slots[lattice.slot[edge]].source
        if source % MAX_PIECES == 0 and candidates[lattice.candidate[edge]].form != LOWER:
            capitals[source // MAX_PIECES] += posterior[edge]
    return Fit(lattice, candidates, keys, written, foreign_chances, posterior, capitals, foreign, noise)


@helper
def _priors(slots: np.ndarray, candidates: np.ndarray, written: np.ndarray, compound: float) -> np.ndarray:
    """A word that has pieces is at least as likely as a compound of them."""
    priors = np.empty(len(candidates))
    for index in range(len(candidates)):
        priors[index] = np.exp(np.float64(candidates[index].log_prior))
    whole, of_pieces = 0, 0.0
    for index in range(1, len(slots)):
        slot = slots[index]
        if slot.target - slot.source < MAX_PIECES:
            of_pieces += candidates[written[slot.spelling]].log_prior
            if slot.target % MAX_PIECES == 0:
                priors[whole] = max(priors[whole], compound * np.exp(of_pieces))
        elif slot.source != slots[index - 1].source:
            whole, of_pieces = written[slot.spelling], 0.0
    return priors


@helper
def _standing(
    tables: Tables,
    slots: np.ndarray,
    candidates: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
    priors: np.ndarray,
    tuned: Constants,
) -> np.ndarray:
    repeats, marked = np.zeros(len(counts)), np.empty(len(keys), np.uint64)
    for slot in slots:
        repeats[slot.spelling] += 1
    for index in range(len(keys)):
        marked[index] = keys[index] ^ np.uint64(candidates[index].is_irregular)
    words, standing, first = numbered(marked), np.empty(len(candidates), _STANDING), 0
    for spelling in range(len(counts)):
        for index in range(first, first + counts[spelling]):
            one, candidate = standing[index], candidates[index]
            is_edited = candidate.edits[0] != NO_EDIT
            one.spelling, one.repeats, one.word_of_spelling = spelling, repeats[spelling], first
            one.word, one.form = words[index], 3 * words[index] + candidate.form
            while words[one.word_of_spelling] != one.word:
                one.word_of_spelling += 1
            is_known = candidate.word > UNKNOWN
            one.form_share = tables.forms[candidate.word, candidate.form] if is_known else np.float32(1 / 3)
            one.repeat_weight = 1
            if priors[index] < tuned.rare:
                is_name = not is_edited and candidate.form != LOWER
                one.repeat_weight = tuned.repeat_name if is_name else tuned.repeat_rare
            # Short tokens turn into one another so easily that they would vouch for each other's repairs.
            one.is_plain = not is_edited or candidate.length > 2
            one.is_relative = is_edited
            for position in range(4):
                one.is_relative &= candidate.meant[position] == candidates[first].meant[position]
        first += counts[spelling]
    return standing


@helper
def _arcs(
    tables: Tables,
    lattice: Lattice,
    slots: np.ndarray,
    candidates: np.ndarray,
    priors: np.ndarray,
    standing: np.ndarray,
    tuned: Constants,
) -> _Arcs:
    opens_sentence, opening = np.empty(len(slots), np.bool_), 0
    for index in range(len(slots)):
        opening = opening if slots[index].spelling else slots[index].target
        opens_sentence[index] = slots[index].source == opening
    firsts, seconds, chances = weigh_arcs(tables, lattice, candidates, priors, opens_sentence, tuned)
    word, word_here = np.empty(len(lattice.slot), np.int32), np.empty(len(lattice.slot), np.int64)
    for edge in range(len(word)):
        candidate = lattice.candidate[edge]
        word[edge] = standing[candidate].word
        word_here[edge] = edge + standing[candidate].word_of_spelling - candidate
    keys = np.empty(len(firsts), np.uint64)
    for arc in range(len(keys)):
        keys[arc] = pair_key(word[firsts[arc]], word[seconds[arc]])
    pair = numbered(keys)
    for arc in range(len(keys)):
        keys[arc] = pair_key(pair[arc], lattice.slot[seconds[arc]])
    return _Arcs(firsts, seconds, chances, word_here, pair, numbered(keys))


@helper
def _own_words(
    standing: np.ndarray,
    written: np.ndarray,
    priors: np.ndarray,
    uses: np.ndarray,
    step: float,
    tuned: Constants,
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's chance as a word that other spellings in the text stand for, and its log gain
    from its own spelling being repeated: a rare word is a surprise only once, and an error every time.
    """
    size = len(standing)
    of_form, of_word, of_spelling = np.zeros(3 * size), np.zeros(size), np.zeros(len(written))
    for index in range(size):
        one = standing[index]
        of_form[one.form] += uses[index]
        of_word[one.word] += uses[index]
        of_spelling[one.spelling] += uses[index]
    own, of_relatives = np.empty(size), np.zeros(len(written))
    for index in range(size):
        one = standing[index]
        same_form = max(of_form[one.form] - uses[index], 0.0)
        same_word = max(of_word[one.word] - of_spelling[one.spelling], 0.0)
        own[index] = step * (same_form + tuned.other_forms * one.form_share * same_word)
        of_relatives[one.spelling] += own[index] * one.is_relative
    for spelling in range(len(written)):
        if priors[written[spelling]] > tuned.rare:
            own[written[spelling]] += tuned.related_words * of_relatives[spelling]
    in_any_form, gain = np.zeros(size), np.empty(size)
    for index in range(size):
        in_any_form[standing[index].word_of_spelling] += priors[index] + own[index]
    for index in range(size):
        one = standing[index]
        gain[index] = (
            _repetition_gain(in_any_form[one.word_of_spelling], one.repeats, step) * one.repeat_weight
        )
    return own, gain


@helper
def _with_own_pairs(
    lattice: Lattice,
    arcs: _Arcs,
    standing: np.ndarray,
    own: np.ndarray,
    own_share: float,
    posterior: np.ndarray,
    arc_posterior: np.ndarray,
    tuned: Constants,
) -> np.ndarray:
    """The arcs' chances, mixed with those of the words and pairs that the text has elsewhere."""
    edges, size = len(posterior), len(arc_posterior)
    of_word, of_form = np.zeros(len(standing)), np.zeros(3 * len(standing))
    here = totals(arcs.word_here, posterior, edges)
    for edge in range(edges):
        one = standing[lattice.candidate[edge]]
        of_word[one.word] += posterior[edge]
        of_form[one.form] += posterior[edge]
    unit, left, forms, as_own = np.empty(edges), np.empty(edges), np.empty(edges), np.empty(edges)
    is_plain = np.empty(edges, np.bool_)
    for edge in range(edges):
        one = standing[lattice.candidate[edge]]
        others = max(of_word[one.word] - here[arcs.word_here[edge]], 0.0)
        unit[edge] = tuned.own_pairs / (others + tuned.own_pairs_half)
        left[edge] = 1 - unit[edge] * others
        forms[edge] = (of_form[one.form] - posterior[edge] + one.form_share) / (others + 1)
        as_own[edge], is_plain[edge] = own[lattice.candidate[edge]], one.is_plain
    of_pair, of_pair_here, chances = np.zeros(size), np.zeros(size), np.empty(size)
    for arc in range(size):
        sightings = arc_posterior[arc] * (is_plain[arcs.firsts[arc]] & is_plain[arcs.seconds[arc]])
        of_pair[arcs.pair[arc]] += sightings
        of_pair_here[arcs.pair_here[arc]] += sightings
    for arc in range(size):
        first, second = arcs.firsts[arc], arcs.seconds[arc]
        pairs = max(of_pair[arcs.pair[arc]] - of_pair_here[arcs.pair_here[arc]], 0.0)
        alone = (1 - own_share) * arcs.chances[arc] + as_own[second]
        chances[arc] = alone * left[first] + unit[first] * pairs * forms[second]
    return chances


@helper
def _foreign_sentences(
    slots: np.ndarray, chances: np.ndarray, written: np.ndarray, standing: np.ndarray, step: float
) -> np.ndarray:
    """Each sentence's log chance in another language."""
    logs, found = np.zeros(len(chances)), np.zeros(slots[-1].sentence + 1)
    for spelling in range(1, len(chances)):
        repeats = standing[written[spelling]].repeats
        logs[spelling] = np.log(chances[spelling]) + _repetition_gain(chances[spelling], repeats, step)
    for slot in slots:
        if slot.target - slot.source == MAX_PIECES and slot.edit == NO_EDIT:
            found[slot.sentence] += logs[slot.spelling]
    return found


@helper
def _find_foreign(
    lattice: Lattice,
    slots: np.ndarray,
    as_foreign: np.ndarray,
    log_forward: np.ndarray,
    prior: float,
    foreign: np.ndarray,
) -> None:
    odds, opening = np.empty(len(foreign) - 1), 0
    for edge in range(1, len(log_forward)):
        slot = slots[lattice.slot[edge]]
        if not slot.spelling:
            log_odds = as_foreign[slot.sentence - 1] - (log_forward[edge] - log_forward[opening])
            odds[slot.sentence - 1], opening = np.exp(min(max(log_odds, -30.0), 30.0)), edge
    share = prior
    for _ in range(3):
        total = 0.0
        for sentence in range(len(odds)):
            foreign[sentence] = share * odds[sentence] / (share * odds[sentence] + 1 - share)
            total += foreign[sentence]
        share = (total + prior) / len(foreign)


@leaf
def _repetition_gain(chance: float, repeats: float, step: float) -> float:
    """For each occurrence, the log gain if every one after the first is drawn from those before it."""
    return (repeats - 1) / repeats * np.log1p(step * repeats / 2 / chance) if repeats > 1 else 0.0
