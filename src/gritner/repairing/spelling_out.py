"""From chosen candidates to words. A tagger reads every best guess; people are shown only the sure ones."""

from itertools import pairwise, product

import numpy as np
import regex

from gritner.document import Repair
from gritner.knowledge.compiling import kernel, leaf
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.lexicon_tables import Tables
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.error_model import LOST_SPACE, NO_EDIT, SHOUT
from gritner.repairing.estimation import Estimate, Fit
from gritner.repairing.proposals import space_before, word_of
from gritner.repairing.shortlist import CASELESS, FIXED
from gritner.repairing.slots import Layout, plain_letters
from gritner.repairing.spacing import MAX_PIECES
from gritner.segment import TITLE
from gritner.words import Reading, Word

CASELESS_TEXT = 0.8  # In a text with fewer caseless sentences than this, they are headlines or a style.
_SPECK = regex.compile(r"(?![\x00-\x7f])[\p{So}\p{Sm}\p{Sk}§¶«»]")  # A model may take one for a name.
_CAMEL_CASE = regex.compile(r"\p{L}\p{Ll}*(?:\p{Lu}\p{Ll}*)+")
# Trained models depend on these bands, so changing them takes a new model format.
_CERTAINTY, _FREQUENCY = np.array([0.3, 0.6, 0.9, 0.99]), np.array([-17.0, -15, -13, -11, -9])
_USUAL_CASE = np.array([0.02, 0.2, 0.6, 0.95])
_FREQUENCIES, _CASES = len(_FREQUENCY) + 2, len(_USUAL_CASE) + 2  # Band 0 is for unknown words.
_TRAITS = list(product(range(len(_CERTAINTY) + 1), range(_FREQUENCIES), range(_CASES)))


def spell_out(
    text: str,
    lexicon: Lexicon,
    layout: Layout,
    estimate: Estimate,
    chosen: np.ndarray,
    chances: np.ndarray,
    is_shown: np.ndarray,
    capitals: np.ndarray,
) -> Reading:
    """`chosen` holds proposals that cover the text, and the later arrays an entry for each."""
    path, has_names = _path(lexicon.tables, layout.slots, estimate.fit, chosen, capitals)
    numbers, starts, ends, *_ = columns = path.tolist()
    # With no name to show it, small letters throughout are a style, not a loss.
    case_is_lost = layout.caseless_share >= CASELESS_TEXT and (
        has_names or not text[starts[1] : ends[-2]].islower()
    )
    headlines = iter(_headlines(text, numbers, starts, ends, case_is_lost))
    reading, spellings, chances = Reading([]), layout.spellings, chances.round(4)
    words: list[Word]
    for spelling, start, end, bands, edge, row, is_untouched in zip(*columns, strict=True):
        if not spelling:
            reading.sentences.append(words := [])
            is_headline = next(headlines, False)
            continue
        written, (seen, mode, _) = text[start:end], spellings[spelling]
        if is_untouched and written == seen and _needs_no_look(written):
            words.append(tuple.__new__(Word, (start, end, written, _TRAITS[bands])))  # Faster than Word().
            continue
        source, *_, glued, edit = layout.slots.item(estimate.lattice.slot.item(edge))
        shown, word, shows = written, word_of(text, lexicon, layout, estimate, edge), is_shown.item(row)
        if mode != FIXED:
            if (
                not lexicon.knows_case
                and written.istitle()
                and (len(written) > 4 or word[0] == written[0].lower())
            ):
                word = word[0].upper() + word[1:]
            if word != written and shows:
                keeps_case = mode == CASELESS and (written.islower() or written.isupper() or edit != SHOUT)
                shown = _shown(written, word, keeps_case, case_is_lost)
            word = _with_likelier_case(word, 0 if source % MAX_PIECES else capitals.item(row))
            is_in_capitals = edit != SHOUT and not case_is_lost and not written.islower()
            if mode == CASELESS and (is_headline or is_in_capitals):
                word = word.upper()  # Models know headlines.
            elif mode != CASELESS and word.isupper() and words and TITLE.fullmatch(words[-1].text):
                word = word.title() if len(word) > 3 else word  # They know Mr. Gray better than Mr. GRAY.
        elif _SPECK.fullmatch(written):
            word = ","
        if edit == LOST_SPACE and shows:
            shown = space_before(words[-1].text, word) + shown
        if shown != written:
            reading.repairs.append(Repair(start, end, shown, chances.item(row)))
        if glued:
            words[-1] = Word(words[-1].start, end, words[-1].text + word, words[-1].traits)
        else:
            words.append(Word(start, end, word, _TRAITS[bands]))
    reading.sentences.pop()
    return reading


def _needs_no_look(word: str) -> bool:
    """It is no speck, and none of the rules for letter case can change it."""
    return not word.isupper() if word.isascii() else word.isalpha() and word.islower()


def _with_likelier_case(word: str, capital: float) -> str:
    """A tagger goes by the capital above all, and that can be told even where the word cannot."""
    if capital > 0 and word[0].islower():
        return word[0].upper() + word[1:]
    return word.lower() if capital < 0 and word[0].isupper() else word


def _headlines(
    text: str, spellings: list[int], starts: list[int], ends: list[int], case_is_lost: bool
) -> list[bool]:
    """Which sentences are meant to be in capitals: those in a cased text, or a lone one with no full stop."""
    bounds = [at for at, spelling in enumerate(spellings) if not spelling]
    sentences = [text[starts[before + 1] : ends[after - 1]] for before, after in pairwise(bounds)]
    if case_is_lost and (len(sentences) > 1 or sentences[0].endswith((".", "?", "!"))):
        return []
    return [sentence.isupper() for sentence in sentences]


@kernel
def _path(
    tables: Tables, slots: np.ndarray, fit: Fit, chosen: np.ndarray, capitals: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The columns that `spell_out` goes through, and whether any word is usually a name."""
    path, count, has_names = np.empty((7, len(slots)), np.int64), 0, False
    for row in range(len(chosen)):
        for edge in chosen[row].edges:
            if edge < 0:
                break
            slot, index = slots[fit.lattice.slot[edge]], fit.lattice.candidate[edge]
            candidate, frequency, usual_case = fit.candidates[index], 0, 0
            if candidate.word > UNKNOWN:
                small = tables.forms[candidate.word, LOWER]
                frequency = 1 + _band(tables.log_prior[candidate.word], _FREQUENCY)
                usual_case = 1 + _band(small, _USUAL_CASE)
                has_names |= candidate.form != LOWER and small < np.float32(0.2)
            traits = (_band(fit.posterior[edge], _CERTAINTY) * _FREQUENCIES + frequency) * _CASES + usual_case
            is_untouched = index == fit.written[slot.spelling] and slot.edit == NO_EDIT and not slot.glued
            is_untouched &= capitals[row] == 0
            step = slot.spelling, slot.start, slot.end, traits, edge, row, np.int64(is_untouched)
            for column in range(len(step)):
                path[column, count] = step[column]
            count += 1
    return path[:, :count], has_names


@leaf
def _band(value: float, bounds: np.ndarray) -> int:
    band = 0
    for bound in bounds:
        band += value >= bound
    return band


def _shown(written: str, word: str, is_caseless: bool, case_is_lost: bool) -> str:
    """The repaired word, in the writer's own typography and letter case where those are not the damage."""
    if not case_is_lost:
        if word.lower() == plain_letters(written).lower():
            is_regular = is_caseless or written.islower() or written.isupper() or written.istitle()
            is_regular |= (
                not word.islower() and not written[:2].isupper() and bool(_CAMEL_CASE.fullmatch(written))
            )
            word = plain_letters(written) if is_regular else word
        elif is_caseless:
            word = word.lower() if written.islower() else word.upper()
        elif written.islower() and word.istitle() and word[0].lower() == written[0]:
            word = word.lower()
        elif written.istitle() and word[0] == written[0].lower():
            word = written[0] + word[1:]
    return written if word == plain_letters(written) and "ſ" not in written else word
