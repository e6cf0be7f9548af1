"""What the chooser knows about each proposal. Adding or changing a feature takes a new fit."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from gritner.knowledge.alphabet import FIRST_DIGIT, FIRST_LOWER, FIRST_MARK, FIRST_UPPER, OTHER, SPACE, WIDTH
from gritner.knowledge.compiling import helper, kernel, leaf
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.lexicon_tables import Tables, length_of, letters_log_chance
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.edit_rates import chance_at, total_rate
from gritner.repairing.error_model import KINDS, NO_EDIT, SYMBOLS, EditTables, ErrorModel
from gritner.repairing.estimation import Estimate, Fit
from gritner.repairing.grouping import numbered
from gritner.repairing.proposals import KEEP, Proposals
from gritner.repairing.shortlist import IRREGULAR
from gritner.repairing.slots import Layout
from gritner.repairing.spacing import compound_log_prior

_LISTED = """
kind words mode is_shouted foreign posterior rank keep_posterior best_posterior share_of_changes digits
marks capitals mark has_line_break written_length first_length last_length written_prior first_prior
last_prior written_unknown written_frequency written_lower_share written_form last_form written_letters
written_letters_each written_compound written_foreign written_repeats pieces shortest_piece meant_length
meant_prior meant_unknown meant_class meant_frequency meant_lower_share meant_form meant_letters
meant_compound meant_repeats same_start same_ending edits as_uniform as_keyboard as_spelling as_ocr
oddest_as_ocr ocr_over_spelling edits_here edit_elsewhere edit_excess letters_lost letters_added
changes_accent rate_uniform rate_keyboard rate_spelling rate_ocr rate_spacing rate_lowered rate_raised
text_doubt near_doubt text_small_doubt near_small_doubt text_small_unknown near_small_unknown
text_irregular near_irregular text_common near_common before_prior before_code before_form before_keep
after_prior after_code after_form after_keep touches_before touches_after rate text_words caseless_share
has_pairs swaps_vowels sounds_alike capital before_capital after_capital near_capitals text_false_capitals
opening second_opening prior_gain letters_gain compound_gain length_gain edits_a_letter
"""
NAMES = {name: column for column, name in enumerate(_LISTED.split())}
NEARBY = 8  # Words on each side.
_ROW = np.dtype([(name, "f4") for name in NAMES])
_ONE_VOWEL = str.maketrans("eiouy", "aaaaa")
_ONE_SOUND = str.maketrans("ßzcky", "ssssi", "h")  # C is written for both k and z.
_UNIFORM, _KEYBOARD, _SPELLING, _OCR = map(KINDS.index, ("uniform", "keyboard", "spelling", "ocr"))
# What is summed over words.
_DOUBT, _SMALL_DOUBT, _SMALL_UNKNOWN, _IRREGULAR, _COMMON = range(5)
_IS_WORD, _CAPITAL, _FALSE_CAPITAL, _LETTERS, _COMPOUND, _SUMS = range(5, 11)


class Features(Mapping[str, np.ndarray]):
    """A column for each name, with a row for each proposal. With no proposals it is empty."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows

    def __getitem__(self, name: str) -> np.ndarray:
        return self.rows[:, NAMES[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(NAMES if len(self) else ())

    def __len__(self) -> int:
        return len(NAMES) if len(self.rows) else 0


_NO_FEATURES = Features(np.empty((0, len(NAMES)), np.float32))


class _Words(NamedTuple):
    slots: np.ndarray
    written: np.ndarray  # Each one's first CANDIDATE.
    keep: np.ndarray  # Its posterior as it stands.
    best: np.ndarray  # That of the likeliest change that starts or ends with it.
    repeats: np.ndarray  # [words + proposals]: how many words are spelt as it is, or as its first piece.
    sums: np.ndarray  # [_SUMS, words + 1], over the words before each.


def describe(
    text: str, lexicon: Lexicon, errors: ErrorModel, layout: Layout, estimate: Estimate, proposals: Proposals
) -> Features:
    if not len(rows := proposals.rows):
        return _NO_FEATURES
    found = np.zeros(len(rows), _ROW)
    spans = zip(rows["start"].tolist(), rows["end"].tolist(), proposals.texts, strict=True)
    of_texts = zip(*[_of_texts(text[start:end], new) for start, end, new in spans], strict=True)
    found["mark"], found["has_line_break"], found["swaps_vowels"], found["sounds_alike"] = of_texts
    found["caseless_share"] = layout.caseless_share
    stretch = layout.slots, layout.words, layout.spelt, estimate.fit
    _describe(lexicon.tables, errors.tables, *stretch, rows, proposals.unchanged, found)
    return Features(np.ndarray((len(rows), len(NAMES)), np.float32, found))


def _of_texts(old: str, new: str) -> tuple[int, bool, bool, bool]:
    """The first mark, and any line break. Then whether only vowels differ, as between two families'
    spellings of one name, or only letters that spelling reforms have traded for one another.
    """
    mark, has_break = 0 if old.isalnum() else next((ord(c) for c in old if not c.isalnum()), 0), "\n" in old
    if (old := old.lower()) == (new := new.lower()):
        return mark, has_break, False, False
    swaps_vowels = len(old) == len(new) and old.translate(_ONE_VOWEL) == new.translate(_ONE_VOWEL)
    return mark, has_break, swaps_vowels, _sound(old) == _sound(new)


def _sound(word: str) -> str:
    return word.translate(_ONE_SOUND).replace("ss", "s").replace("ie", "i")


@kernel
def _describe(
    tables: Tables,
    errors: EditTables,
    slots: np.ndarray,
    word_slots: np.ndarray,
    spelt: np.ndarray,
    fit: Fit,
    rows: np.ndarray,
    unchanged: np.ndarray,
    found: np.ndarray,
) -> None:
    words = _words(tables, word_slots, fit, rows, unchanged)
    for index in range(len(rows)):
        out, row = found[index], rows[index]
        opening = word_slots[row.first]
        out.kind, out.words, out.mode = row.kind, row.stop - row.first, spelt[opening.spelling].mode
        out.is_shouted = slots[fit.lattice.slot[unchanged[row.first].edges[0]]].edit != NO_EDIT
        out.foreign, out.has_pairs = _log(fit.foreign[opening.sentence]), len(tables.pair_keys) > 1000
        out.meant_repeats = words.repeats[len(word_slots) + index]
        _odds(out, row, words)
        _meant(out, row, tables, fit, words, _written(out, row, tables, fit, words))
        _edits(out, row, errors, fit)
        _surroundings(out, row, words, fit.noise.rates)
        _capitals(out, row, words, fit.capitals)


@helper
def _words(tables: Tables, slots: np.ndarray, fit: Fit, rows: np.ndarray, unchanged: np.ndarray) -> _Words:
    size = len(slots)
    written, keep, best = np.empty(size, fit.candidates.dtype), np.empty(size), np.zeros(size)
    sums, keys = np.zeros((_SUMS, size + 1)), np.empty(size + len(rows), np.uint64)
    for at in range(size):
        first = fit.written[slots[at].spelling]
        written[at], keys[at], keep[at] = fit.candidates[first], fit.keys[first], unchanged[at].posterior
        word, own, is_word = written[at], sums[:, at + 1], False
        for position in range(word.length):
            is_word |= word.meant[position] >= FIRST_LOWER
        is_small = is_word and word.form == LOWER
        own[_DOUBT], own[_SMALL_DOUBT] = is_word * (1 - keep[at]), is_small * (1 - keep[at])
        own[_SMALL_UNKNOWN], own[_IRREGULAR] = is_small and word.word <= UNKNOWN, word.is_irregular
        own[_COMMON] = is_word and word.word > UNKNOWN and tables.log_prior[word.word] > -13
        own[_IS_WORD], own[_CAPITAL] = is_word, fit.capitals[at]
        own[_FALSE_CAPITAL] = max((word.form != LOWER) - fit.capitals[at], 0.0)
    for index in range(len(rows)):
        row = rows[index]
        keys[size + index] = fit.keys[fit.lattice.candidate[row.edges[0]]]
        if row.kind == KEEP:
            sums[_LETTERS, row.first + 1] = _letters(tables, written[row.first].meant)
            sums[_COMPOUND, row.first + 1] = compound_log_prior(tables, written[row.first].meant)
        else:
            for at in (row.first, row.stop - 1):
                best[at] = max(best[at], row.posterior)
    for at in range(size):
        for column in range(_SUMS):
            sums[column, at + 1] += sums[column, at]
    groups, counts, repeats = numbered(keys), np.zeros(len(keys)), np.empty(len(keys))
    for at in range(size):
        counts[groups[at]] += 1
    for at in range(len(keys)):
        repeats[at] = counts[groups[at]]
    return _Words(slots, written, keep, best, repeats, sums)


@leaf
def _letters(tables: Tables, word: np.ndarray) -> float:
    return letters_log_chance(tables.letter_model, word, 0, length_of(word) + 1)


@leaf
def _log(chance: float) -> float:
    return np.log(chance + 1e-9)


@leaf
def _log_odds(chance: float) -> float:
    return _log(chance) - _log(max(1 - chance, 0.0))


@leaf
def _summed(sums: np.ndarray, first: int, stop: int) -> float:
    return sums[min(stop, len(sums) - 1)] - sums[max(first, 0)]


@leaf
def _in_lexicon(tables: Tables, word: int) -> tuple[float, float]:
    """Its frequency, and how often it is in small letters."""
    if word > UNKNOWN:
        return np.float64(tables.log_prior[word]), np.float64(tables.forms[word, LOWER])
    return -30.0, -1.0


@leaf
def _odds(out: Any, row: Any, words: _Words) -> None:
    """The lattice's own view, of this reading and of its rivals. `out` is the _ROW for the PROPOSAL `row`."""
    keep = min(words.keep[row.first], words.keep[row.stop - 1])
    out.posterior, out.rank, out.keep_posterior = _log_odds(row.posterior), row.rank, _log(keep)
    out.best_posterior = max(words.best[row.first], words.best[row.stop - 1])
    out.share_of_changes = row.posterior / (max(1 - keep, 0.0) + 1e-9)


@leaf
def _written(out: Any, row: Any, tables: Tables, fit: Fit, words: _Words) -> tuple[float, float, float]:
    """It returns, unrounded, what the meant words are compared with."""
    first, last, prior = words.written[row.first], words.written[row.stop - 1], 0.0
    for at in range(row.first, row.stop):
        word = words.written[at]
        prior += word.log_prior
        out.written_unknown += word.word <= UNKNOWN
        for position in range(word.length):
            code = word.meant[position]
            out.digits += FIRST_DIGIT <= code < FIRST_MARK
            out.marks += code == OTHER or (FIRST_MARK <= code < FIRST_LOWER and code != SPACE)
            out.capitals += code >= FIRST_UPPER
    letters = _summed(words.sums[_LETTERS], row.first, row.stop)
    compound = _summed(words.sums[_COMPOUND], row.first, row.stop)
    out.written_length, out.first_length, out.last_length = row.end - row.start, first.length, last.length
    out.written_prior, out.first_prior, out.last_prior = prior, first.log_prior, last.log_prior
    out.written_frequency, out.written_lower_share = _in_lexicon(tables, first.word)
    out.written_form, out.last_form = IRREGULAR if first.is_irregular else first.form, last.form
    out.written_letters, out.written_letters_each = letters, letters / (row.end - row.start + 1)
    out.written_compound = compound
    out.written_foreign = _log(fit.foreign_chances[words.slots[row.first].spelling] * 1e9) - first.log_prior
    out.written_repeats = min(words.repeats[row.first], words.repeats[row.stop - 1])
    return prior, letters, compound


@helper
def _meant(
    out: Any, row: Any, tables: Tables, fit: Fit, words: _Words, as_written: tuple[float, float, float]
) -> None:
    prior = letters = compound = 0.0
    out.shortest_piece = 99
    for edge in row.edges:
        if edge >= 0:
            piece = fit.candidates[fit.lattice.candidate[edge]]
            out.pieces += 1
            out.shortest_piece = min(out.shortest_piece, piece.length)
            out.meant_length += piece.length
            out.meant_unknown += piece.word <= UNKNOWN
            prior += piece.log_prior
            letters += _letters(tables, piece.meant)
            compound += compound_log_prior(tables, piece.meant)
    out.meant_prior, out.meant_letters, out.meant_compound = prior, letters, compound
    out.prior_gain, out.letters_gain = prior - as_written[0], letters - as_written[1]
    out.compound_gain, out.length_gain = compound - as_written[2], out.meant_length - out.written_length
    head = fit.candidates[fit.lattice.candidate[row.edges[0]]]
    opening, ending = words.written[row.first], words.written[row.stop - 1]
    out.meant_class, out.meant_form = min(head.word, UNKNOWN + 1), head.form
    out.meant_frequency, out.meant_lower_share = _in_lexicon(tables, head.word)
    out.same_ending = head.meant[np.int64(head.length) - 1] == ending.meant[np.int64(ending.length) - 1]
    for position in range(WIDTH):
        if head.meant[position] != opening.meant[position]:
            out.same_start = position
            break


@leaf
def _edits(out: Any, row: Any, errors: EditTables, fit: Fit) -> None:
    """How likely the edits are under each kind of noise, and how often this text has them elsewhere."""
    noise, uniform, keyboard, spelling, ocr, ocr_over_spelling, here = fit.noise, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    out.oddest_as_ocr = out.edit_elsewhere = out.edit_excess = 99
    for edge in row.edges:
        if edge < 0:
            break
        of_word = noise.of_candidates[fit.lattice.candidate[edge]].edits
        for rank in range(len(of_word) + 1):
            number = of_word[rank] if rank < len(of_word) else noise.of_slots[fit.lattice.slot[edge]]
            if not number:
                continue
            edit = noise.edits[number]
            logs, chance = errors.log_chances[edit], chance_at(noise.rates, errors.chances, edit)
            uniform, keyboard = uniform + logs[_UNIFORM], keyboard + logs[_KEYBOARD]
            spelling, ocr = spelling + logs[_SPELLING], ocr + logs[_OCR]
            ocr_over_spelling += logs[_OCR] - logs[_SPELLING]
            here += np.log(chance)
            elsewhere = max(noise.counts[number] - fit.posterior[edge], 0.0)
            expected = chance * (noise.exposure[number] * noise.characters[0])
            out.oddest_as_ocr = min(out.oddest_as_ocr, logs[_OCR])
            out.edit_elsewhere = min(out.edit_elsewhere, elsewhere)
            out.edit_excess = min(out.edit_excess, np.log((elsewhere + 0.3) / (expected + 0.3)))
            out.edits += 1
            out.letters_lost += edit % SYMBOLS == 0
            out.letters_added += edit // SYMBOLS == 0
            out.changes_accent += errors.is_accent[edit]
    out.as_uniform, out.as_keyboard, out.as_spelling, out.as_ocr = uniform, keyboard, spelling, ocr
    out.ocr_over_spelling, out.edits_here = ocr_over_spelling, here
    out.edits_a_letter = np.float64(out.edits) / (row.end - row.start)


@leaf
def _elsewhere(sums: np.ndarray, row: Any, size: float) -> tuple[float, float]:
    """In the whole text and nearby. A word's own damage is left out, or it would vouch for itself."""
    own = _summed(sums, row.first, row.stop)
    return (sums[-1] - own) / (size + 1), _summed(sums, row.first - NEARBY, row.stop + NEARBY) - own


@leaf
def _surroundings(out: Any, row: Any, words: _Words, rates: np.ndarray) -> None:
    sums = words.sums
    out.text_words = size = sums[_IS_WORD, -1] - _summed(sums[_IS_WORD], row.first, row.stop)
    out.text_doubt, out.near_doubt = _elsewhere(sums[_DOUBT], row, size)
    out.text_small_doubt, out.near_small_doubt = _elsewhere(sums[_SMALL_DOUBT], row, size)
    out.text_small_unknown, out.near_small_unknown = _elsewhere(sums[_SMALL_UNKNOWN], row, size)
    out.text_irregular, out.near_irregular = _elsewhere(sums[_IRREGULAR], row, size)
    out.text_common, out.near_common = _elsewhere(sums[_COMMON], row, size)
    out.rate_uniform, out.rate_keyboard, out.rate_spelling, out.rate_ocr = rates[:4]
    out.rate_spacing, out.rate_lowered, out.rate_raised = rates[4:]
    out.rate = total_rate(rates)
    before, after = words.written[row.first - 1], words.written[row.stop]
    out.before_prior, out.before_code = before.log_prior, min(before.meant[0], FIRST_LOWER)
    out.after_prior, out.after_code = after.log_prior, min(after.meant[0], FIRST_LOWER)
    out.before_form, out.before_keep = before.form, words.keep[row.first - 1]
    out.after_form, out.after_keep = after.form, words.keep[row.stop]
    out.touches_before = words.slots[row.first - 1].end == row.start
    out.touches_after = words.slots[row.stop].start == row.end


@leaf
def _around(sums: np.ndarray, row: Any) -> float:
    return _summed(sums, row.first - NEARBY, row.first) + _summed(sums, row.stop, row.stop + NEARBY)


@leaf
def _capitals(out: Any, row: Any, words: _Words, capitals: np.ndarray) -> None:
    """Names come in runs, and in some texts most words are names."""
    sums, written = words.sums, words.written[row.first]
    out.capital = _log_odds(capitals[row.first])
    out.before_capital, out.after_capital = capitals[row.first - 1], capitals[row.stop]
    out.near_capitals = _around(sums[_CAPITAL], row) / (_around(sums[_IS_WORD], row) + 1)
    own = max((written.form != LOWER) - capitals[row.first], 0.0)
    out.text_false_capitals = (sums[_FALSE_CAPITAL, -1] - own) / (sums[_IS_WORD, -1] + 1)
    out.opening, out.second_opening = written.meant[0], written.meant[1]
