"""Candidates from outside the lexicon: the spelling as written, and tidier versions of it."""

import numpy as np

from gritner.knowledge.alphabet import (
    FIRST_DIGIT,
    FIRST_LOWER,
    FIRST_MARK,
    FIRST_UPPER,
    FULL_STOP,
    MAX_LETTERS,
    OTHER,
    SPACE,
    WIDTH,
)
from gritner.knowledge.compiling import kernel, leaf
from gritner.knowledge.lexicon_tables import (
    LETTER_KINDS,
    Tables,
    letters_log_chance,
    slot_of,
    word_key,
)
from gritner.knowledge.words import BOUNDARY, LOWER, NAME, NUMBER, TITLE, UNKNOWN, UPPER
from gritner.repairing.shortlist import CASELESS, FIXED, IRREGULAR, Workspace, form_of, offer, write_form

# The share of a text's words that are in no lexicon, by form.
_LOG_UNKNOWN = np.log(np.array([0.002, 0.05, 0.003, 0.005]))
_STRAY_CAPITAL, _LOG_GUESS = -5.5, -1.0
_LOG_CODE, _LOG_CODE_DIGIT, _LOG_CODE_LETTER = np.log([1e-3, 1 / 15, 1 / 30])  # Such as G7 and mp3.
_LOG_INITIAL = np.log(1e-4)
RAREST_FORM = (0.001, 0.006, 0.001)  # Any word may be part of a title.


@leaf
def stray_capitals(word: np.ndarray, length: int) -> int:
    """How many letters are in the wrong case for the nearest regular form. O'Neil has none."""
    capitals, small = 0, 0
    for position in range(1, length):
        if word[position - 1] >= FIRST_LOWER:
            capitals += word[position] >= FIRST_UPPER
            small += FIRST_LOWER <= word[position] < FIRST_UPPER
    return min(capitals, small + (FIRST_LOWER <= word[0] < FIRST_UPPER))


@leaf
def spelling_log_chance(letter_model: np.ndarray, word: np.ndarray, length: int) -> float:
    return letters_log_chance(letter_model, word, 0, length + 1) + _STRAY_CAPITAL * stray_capitals(
        word, length
    )


@kernel
def letter_log_chances(letter_model: np.ndarray, spelt: np.ndarray) -> np.ndarray:
    found = np.empty(len(spelt))
    for row in range(len(spelt)):
        found[row] = letters_log_chance(letter_model, spelt[row].codes, 0, np.int64(spelt[row].length) + 1)
    return found


@leaf
def _digits(word: np.ndarray, length: int) -> int:
    count = 0
    for position in range(length):
        count += FIRST_DIGIT <= word[position] < FIRST_MARK
    return count


@leaf
def score_as_written(tables: Tables, rows: np.ndarray, m: int, mode: int) -> None:
    written = rows[0]
    seen = written.meant
    word = tables.word_index[slot_of(tables.word_keys, word_key(seen, 0, m))]
    form = form_of(seen, m, np.int64(tables.capitals[word]) if word >= 0 else 1)
    log_prior = _LOG_UNKNOWN[form] + spelling_log_chance(tables.letter_model, seen, m)
    digits = _digits(seen, m)
    if digits:
        log_prior = max(log_prior, _LOG_CODE + digits * _LOG_CODE_DIGIT + (m - digits) * _LOG_CODE_LETTER)
    if m == 1 and seen[0] >= FIRST_LOWER:
        log_prior = _LOG_INITIAL
    elif seen[0] >= FIRST_UPPER and seen[1] == seen[m - 1] == FULL_STOP and m <= 4:
        log_prior = _LOG_INITIAL - 2.0 * (m - 2)
    if word >= 0 and form != IRREGULAR:
        log_prior = max(
            log_prior, tables.log_prior[word] + np.log(max(tables.forms[word, form], RAREST_FORM[form]))
        )
    elif m == 0 or (digits and mode == FIXED):
        word = NUMBER if m else BOUNDARY
        log_prior = tables.log_prior[word]
    else:
        word = UNKNOWN if seen[0] < FIRST_UPPER else NAME
    for position in range(m):
        if seen[position] == SPACE and mode != FIXED:  # Two words joined on trial are no word as they stand.
            log_prior = -60.0
    written.word, written.log_prior, written.score, written.length = word, log_prior, log_prior, m
    written.is_irregular = form == IRREGULAR
    written.form = form if form != IRREGULAR else TITLE if seen[0] >= FIRST_UPPER else LOWER


@leaf
def offer_guesses(tables: Tables, rows: np.ndarray, m: int, mode: int, space: Workspace) -> None:
    """The word may be unknown and damaged too. Even a guess shows the tagger its likely shape."""
    seen, draft = rows[0].meant, space.draft[0]
    draft.is_guess, draft.is_irregular = True, False
    digits = _digits(seen, m)
    if 0 < digits < m:
        length = 0
        for position in range(m):
            if OTHER < seen[position] < FIRST_LOWER:
                draft.meant[length] = seen[position]
                length += 1
        write_form(draft.meant, length, LOWER, 0, draft.meant)
        draft.word, draft.form, draft.length = NUMBER, LOWER, length
        draft.log_prior = tables.log_prior[NUMBER] - 1.0 - 1.5 * digits
        if draft.meant[0] < FIRST_MARK or draft.meant[0] == seen[0]:  # F-16 is no damaged -16.
            offer(rows, m, mode, 0.0, space)
    if m < 4 or 2 * digits >= m:
        return
    for form in (LOWER, TITLE, UPPER):
        length = _tidy(tables.letter_model, seen, m, form, mode == CASELESS, draft.meant)
        if length:
            draft.word, draft.form, draft.length = UNKNOWN if form == LOWER else NAME, form, length
            spelt = letters_log_chance(tables.letter_model, draft.meant, 0, length + 1)
            draft.log_prior = _LOG_GUESS + _LOG_UNKNOWN[form] + spelt
            offer(rows, m, mode, 0.0, space)


@leaf
def _tidy(model: np.ndarray, seen: np.ndarray, m: int, form: int, caseless: bool, tidy: np.ndarray) -> int:
    """Write the spelling in one form, each character that does not fit dropped or replaced. 0 if too many."""
    length, strays = 0, 0
    for position in range(m):
        code = seen[position]
        raised = form == UPPER or (form == TITLE and length == 0)
        fits = code >= FIRST_LOWER and (caseless or (code >= FIRST_UPPER) == raised)
        is_mark = FIRST_MARK <= code < FIRST_LOWER and code != SPACE and code != OTHER
        tidy[length] = code
        if fits or (is_mark and 0 < position < m - 1):
            length += 1
            continue
        strays += 1
        if strays > 2 + m // 8:
            return 0
        ahead = min(3, m - position)  # The choice is judged by the next few characters.
        for step in range(ahead):
            tidy[length + step] = seen[position + 1 + step]
        best, choice = letters_log_chance(model, tidy, length, length + ahead), 0
        for step in range(ahead):
            tidy[length + 1 + step] = seen[position + 1 + step]
        for letter in range(FIRST_LOWER, FIRST_LOWER + LETTER_KINDS - 8):
            tidy[length] = letter
            # The best letter stands for all that could have been there, and the one seen is likelier still.
            chance = letters_log_chance(model, tidy, length, length + 1 + ahead) + 1.0
            chance += 2.0 * (letter == code or letter + MAX_LETTERS == code)
            if chance > best:
                best, choice = chance, letter
        tidy[length] = choice
        length += choice != 0
    write_form(tidy, min(length, WIDTH - 2), form, 1, tidy)
    return length
