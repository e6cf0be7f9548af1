"""One spelling's best few candidates, while they are being gathered."""

from typing import NamedTuple

import numpy as np

from gritner.knowledge.alphabet import FIRST_LOWER, FIRST_UPPER, MAX_LETTERS, WIDTH
from gritner.knowledge.compiling import leaf
from gritner.knowledge.lexicon_tables import fold
from gritner.knowledge.words import LOWER, TITLE, UPPER
from gritner.repairing.alignment import MAX_EDITS, align, new_grid
from gritner.repairing.error_model import Costs

SIZE = 16
BEAM = 6.5  # How far below the best a candidate may score, in log space, and still be saved by its context.
IRREGULAR = 3  # The form of a spelling such as "tHe".
# How a spelling is to be treated: repaired; repaired, its letter case telling nothing; or left alone.
FREE, CASELESS, FIXED = range(3)

CANDIDATE = np.dtype(
    [
        ("meant", "u1", (WIDTH,)),
        ("edits", "u2", (MAX_EDITS,)),
        ("word", "i4"),  # Its place in the lexicon, or the class that stands for it.
        ("log_prior", "f4"),  # Of the word in this form.
        ("score", "f4"),  # With the edits' cost, before the noise is known. Minus infinity marks a free row.
        ("length", "u1"),
        ("form", "u1"),
        ("is_guess", "?"),  # No known word, only a tidier spelling.
        ("is_irregular", "?"),  # As written, with capitals out of place.
    ],
    align=True,
)


class Workspace(NamedTuple):
    costs: Costs
    grid: np.ndarray
    draft: np.ndarray  # The one CANDIDATE that is about to be offered.
    letters: np.ndarray  # [WIDTH]
    positions: np.ndarray  # [codes]: for each character, the positions that it has in the spelling, as bits.


def new_workspace(costs: Costs) -> Workspace:
    draft, letters = np.zeros(1, CANDIDATE), np.zeros(WIDTH, np.uint8)
    return Workspace(costs, new_grid(), draft, letters, np.zeros(FIRST_UPPER, np.int64))


@leaf
def offer(rows: np.ndarray, m: int, mode: int, bonus: float, space: Workspace) -> None:
    """Score the draft and keep it if it is among the best. Row 0 is the spelling as written, of length m."""
    draft = space.draft[0]
    for position in range(draft.length):
        code = draft.meant[position]
        space.letters[position] = fold(code) if mode == CASELESS else code
    cost = align(
        space.letters, np.int64(draft.length), rows[0].meant, m, space.costs, space.grid, draft.edits
    )
    draft.score = draft.log_prior + bonus - cost
    worst = 1
    for row in range(SIZE):
        if rows[row].length == draft.length and _same(rows[row].meant, draft.meant, draft.length):
            if row and draft.score > rows[row].score:
                rows[row] = draft
            return
        if row and rows[row].score < rows[worst].score:
            worst = row
    if draft.score > rows[worst].score:
        rows[worst] = draft


@leaf
def _same(first: np.ndarray, second: np.ndarray, length: int) -> bool:
    position = 0
    while position < length and first[position] == second[position]:
        position += 1
    return position == length


@leaf
def floor_of(rows: np.ndarray) -> float:
    """The score that a new candidate has to beat."""
    best, worst = rows[0].score, rows[1].score
    for row in range(1, SIZE):
        best, worst = max(best, rows[row].score), min(worst, rows[row].score)
    return max(best - BEAM, worst)


@leaf
def write_form(word: np.ndarray, length: int, form: int, capitals: int, target: np.ndarray) -> None:
    for position in range(WIDTH):
        code = fold(word[position]) if position < length else 0
        raised = form == UPPER or (form == TITLE and capitals >> position & 1)
        target[position] = code + MAX_LETTERS if raised and code >= FIRST_LOWER else code


@leaf
def form_of(word: np.ndarray, length: int, usual_capitals: int) -> int:
    capitals, letters = 0, 0
    for position in range(length):
        capitals |= (word[position] >= FIRST_UPPER) << position
        letters |= (word[position] >= FIRST_LOWER) << position
    if not capitals:
        return LOWER
    if capitals == 1 or capitals == usual_capitals:
        return TITLE
    return UPPER if capitals == letters else IRREGULAR
