"""For each spelling, the words that may have been meant.

The lexicon is scanned likeliest block first. One integer for each of the spelling's letters tells which
of a block's 64 words have that letter, so a few bit operations rule out nearly all of them, and the
scan stops where no word is frequent enough to reach the shortlist.
"""

import numpy as np
from llvmlite import ir
from numba import int64, njit, types
from numba.extending import intrinsic

from gritner.knowledge.alphabet import FIRST_LOWER, FIRST_UPPER, WIDTH
from gritner.knowledge.compiling import kernel, leaf
from gritner.knowledge.lexicon_tables import BLOCK, Tables, fold, slot_of, word_key
from gritner.knowledge.words import LOWER, NAME, TITLE, UNKNOWN, UPPER
from gritner.repairing.beam_search import BeamSearch
from gritner.repairing.error_model import Costs
from gritner.repairing.remembering import Memory, as_array
from gritner.repairing.shortlist import (
    BEAM,
    CANDIDATE,
    CASELESS,
    FIXED,
    SIZE,
    Workspace,
    floor_of,
    new_workspace,
    offer,
    write_form,
)
from gritner.repairing.slots import Layout
from gritner.repairing.spellings import SPELLING
from gritner.repairing.unknown import RAREST_FORM, offer_guesses, score_as_written

# Optimistic costs, for pruning: of a seen character that the word lacks, a stray capital, a character lost.
_EXTRA, _STRAY, _LOST = 6.4, 5.0, 3.2
_BYTES = CANDIDATE.itemsize
_RARE = np.log(1e-6)
NEIGHBOUR_LOG_PRIOR = np.log(2e-5)  # What a word is worth in the search once the text itself has it.


class CandidateFinder:
    def __init__(self, tables: Tables, costs: Costs, search: BeamSearch) -> None:
        self._tables, self._costs, self._search = tables, costs, search
        self._memory = Memory(self._from_lexicon)

    def find(self, layout: Layout, is_scanned: bool) -> tuple[np.ndarray, np.ndarray]:
        """All candidates, and how many each spelling has. A spelling's first is itself, as written."""
        spelt, space = layout.spelt, new_workspace(self._costs)
        found = self._memory.results([row for _, _, row in layout.spellings])
        rows = _as_shortlists(as_array(found, CANDIDATE), np.fromiter(map(len, found), np.int64))
        if is_scanned:
            readings = self._search.readings(spelt["codes"], spelt["mode"] != FIXED)
            if not self._search.finds_compounds:
                readings["score"][:, -1] = -np.inf
            _offer_readings(self._tables, rows, spelt, readings, space)
        return _with_neighbours(rows, spelt, layout.pieces.start, layout.pieces.stop, space)

    def _from_lexicon(self, spellings: list[bytes]) -> list[bytes]:
        """The rows that each fills in its shortlist."""
        rows = np.zeros((len(spellings), SIZE), CANDIDATE)
        counts = _search_lexicon(
            self._tables, rows, as_array(spellings, SPELLING), new_workspace(self._costs)
        )
        found = rows.tobytes()
        starts = range(0, len(found), SIZE * _BYTES)
        return [
            found[start : start + count * _BYTES]
            for start, count in zip(starts, counts.tolist(), strict=True)
        ]


@kernel
def _as_shortlists(candidates: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """[spellings, SIZE], from the bytes that each spelling has of the candidates."""
    rows, taken = np.empty((len(sizes), SIZE), CANDIDATE), 0
    for index in range(len(sizes)):
        count = sizes[index] // _BYTES
        for row in range(count):
            rows[index, row] = candidates[taken + row]
        for row in range(count, SIZE):
            rows[index, row].score, rows[index, row].length = -np.inf, 0
        taken += count
    return rows


@intrinsic
def _count_bits(_context: object, value: types.Integer) -> tuple[object, object]:
    def generate(
        _context: object, builder: ir.IRBuilder, _signature: object, arguments: list[object]
    ) -> object:
        return builder.ctpop(arguments[0])

    return types.int64(value), generate


@kernel
def _search_lexicon(tables: Tables, all_rows: np.ndarray, spelt: np.ndarray, space: Workspace) -> np.ndarray:
    """Fill the shortlists, and say how far."""
    features, counts = np.empty(WIDTH, np.int64), np.zeros(len(spelt), np.int64)
    for index in range(len(all_rows)):
        rows, mode, m = all_rows[index], int64(spelt[index].mode), int64(spelt[index].length)
        for position in range(m):
            rows[0].meant[position] = spelt[index].codes[position]
        for row in rows:
            row.score = -np.inf
        score_as_written(tables, rows, m, mode)
        if mode != FIXED:
            if rows[0].log_prior < _RARE:
                offer_guesses(tables, rows, m, mode, space)
            _scan(tables, rows, m, mode, features, space)
        for row in rows:
            counts[index] += row.score > -np.inf
    return counts


@leaf
def _scan(
    tables: Tables, rows: np.ndarray, m: int, mode: int, features: np.ndarray, space: Workspace
) -> None:
    seen, positions, block_letters = rows[0].meant, space.positions, tables.block_letters
    positions[:] = 0
    capitals, trusted = 0, 0
    for position in range(m):
        capitals += seen[position] >= FIRST_UPPER
    for position in range(m):
        # A capital inside a word of small letters is most likely damage, so any letter may stand there.
        if position < 2 or seen[position] < FIRST_UPPER or 2 * capitals > m:
            code = fold(seen[position])
            features[trusted] = 2 * code + (positions[code] != 0)
            positions[code] |= 1 << position
            trusted += 1
    strays = m - trusted
    floor = max(floor_of(rows), -48.0)
    for block in range(1, len(tables.block_length)):
        top, n = tables.block_log_prior[block], int64(tables.block_length[block])
        if top < floor:
            break
        spare = top - floor - _STRAY * strays - _LOST * max(n - m, 0)
        if spare < 0 or n - m > 3:
            continue
        extras = min(int64(spare * (1 / _EXTRA)), (trusted + (3 if top > _RARE else 1)) // 3, 4)
        if trusted - n > extras:
            continue
        # Bit i of lacks_k: word i lacks more than k of the spelling's characters.
        lacks_0 = lacks_1 = lacks_2 = lacks_3 = lacks_4 = np.uint64(0)
        for position in range(trusted):
            lacks = ~block_letters[features[position], block]
            lacks_4 |= lacks_3 & lacks
            lacks_3 |= lacks_2 & lacks
            lacks_2 |= lacks_1 & lacks
            lacks_1 |= lacks_0 & lacks
            lacks_0 |= lacks
        left = ~(lacks_0, lacks_1, lacks_2, lacks_3, lacks_4)[extras]
        while left:
            word = block * BLOCK + _count_bits((left - np.uint64(1)) & ~left)
            left &= left - np.uint64(1)
            extra = trusted - _common_length(tables.spelling[word], n, positions, m)
            best_case = tables.log_prior[word] - _STRAY * strays - _EXTRA * extra - _LOST * max(n - m, 0)
            if extra <= extras and best_case > floor:
                _offer_forms(tables, rows, m, mode, word, n, capitals, best_case - floor, space)
                floor = max(floor_of(rows), floor)


@njit(cache=True, _nrt=False, inline="always")
def _common_length(word: np.ndarray, n: int, positions: np.ndarray, m: int) -> int:
    """The length of the longest common subsequence, a bit for each position (Crochemore et al., 2001)."""
    state = -1
    for position in range(n):
        matched = state & positions[fold(word[position])]
        state = (state + matched) | (state - matched)
    return _count_bits(~state & ((1 << m) - 1))


@leaf
def _offer_forms(
    tables: Tables,
    rows: np.ndarray,
    m: int,
    mode: int,
    word: int,
    n: int,
    capitals: int,
    spare: float,
    space: Workspace,
) -> None:
    draft, spelling = space.draft[0], tables.spelling[word]
    opens_with_capital = rows[0].meant[0] >= FIRST_UPPER
    for form in (LOWER, TITLE, UPPER):
        share = max(tables.forms[word, form], RAREST_FORM[form])
        if mode == CASELESS:
            plausible = form != UPPER or share > 0.05
        elif form == UPPER:
            plausible = 2 * capitals >= m + (share < 0.2)
        else:
            plausible = capitals <= 2 + m // 4 and (
                form == LOWER or opens_with_capital or capitals > 0 or share > 0.05
            )
        if form != LOWER and (spelling[0] < FIRST_LOWER or (form == UPPER and n == 1)):
            continue
        # A capital at the start of a sentence costs nothing, and the search does not know where it is.
        bonus = -0.7 * np.log(share) if form == TITLE and (opens_with_capital or mode == CASELESS) else 0.0
        if plausible and np.log(share) + bonus + spare > 0:
            write_form(spelling, n, form, int64(tables.capitals[word]), draft.meant)
            draft.word, draft.form, draft.length = word, form, n
            draft.is_guess = draft.is_irregular = False
            draft.log_prior = tables.log_prior[word] + np.log(share)
            offer(rows, m, mode, bonus, space)


@kernel
def _offer_readings(
    tables: Tables, all_rows: np.ndarray, spelt: np.ndarray, readings: np.ndarray, space: Workspace
) -> None:
    """What the beam search found. Several words are offered as one compound that no list has."""
    for index in range(len(all_rows)):
        rows, mode = all_rows[index], int64(spelt[index].mode)
        m, capitals = int64(rows[0].length), 0
        for position in range(m):
            capitals += rows[0].meant[position] >= FIRST_UPPER
        for reading in readings[index]:
            n = int64(reading.length)
            if reading.score == -np.inf:
                continue
            if not reading.cuts:
                word = int64(tables.word_index[slot_of(tables.word_keys, word_key(reading.meant, 0, n))])
                _offer_forms(tables, rows, m, mode, word, n, capitals, 30.0, space)
            elif reading.cost > 0 and n > 7:
                draft, form = space.draft[0], int64(rows[0].form)
                write_form(reading.meant, n, form, 1, draft.meant)
                draft.word, draft.form, draft.length = UNKNOWN if form == LOWER else NAME, form, n
                draft.is_guess, draft.is_irregular, draft.log_prior = (
                    True,
                    False,
                    reading.score + reading.cost,
                )
                offer(rows, m, mode, 0.0, space)


@kernel
def _with_neighbours(
    all_rows: np.ndarray, spelt: np.ndarray, first_piece: int, pieces_end: int, space: Workspace
) -> tuple[np.ndarray, np.ndarray]:
    """Let a rare or unknown word that stands in the text explain the text's other spellings of it."""
    is_open = np.empty(len(spelt), np.bool_)
    neighbours, count = np.empty(len(spelt), CANDIDATE), 0
    for index in range(len(spelt)):
        # A piece would be read as the word that it was cut from.
        is_open[index] = spelt[index].mode != FIXED and not first_piece <= index < pieces_end
        best = all_rows[index, _best_row(all_rows[index])]
        if is_open[index] and best.log_prior < NEIGHBOUR_LOG_PRIOR and best.length >= 4:
            neighbours[count] = best
            count += 1
    kept, counts, total = all_rows.reshape(-1), np.zeros(len(spelt), np.int64), 0
    for index in range(len(spelt)):
        rows = all_rows[index]
        if is_open[index]:
            _offer_neighbours(rows, int64(spelt[index].mode), neighbours[:count], space)
        least = rows[_best_row(rows)].score - np.float32(BEAM)
        for row in range(SIZE):
            if not row or rows[row].score > least:
                kept[total] = rows[row]
                total += 1
                counts[index] += 1
    return kept[:total].copy(), counts


@leaf
def _best_row(rows: np.ndarray) -> int:
    best = 0
    for row in range(1, SIZE):
        if rows[row].score > rows[best].score:
            best = row
    return best


@leaf
def _offer_neighbours(rows: np.ndarray, mode: int, neighbours: np.ndarray, space: Workspace) -> None:
    written, positions = rows[0], space.positions
    m, floor = int64(written.length), floor_of(rows)
    if m < 3 or floor > NEIGHBOUR_LOG_PRIOR - _LOST:
        return
    positions[:] = 0
    for position in range(m):
        positions[fold(written.meant[position])] |= 1 << position
    for neighbour in neighbours:
        n = int64(neighbour.length)
        if abs(n - m) > 3:
            continue
        common = _common_length(neighbour.meant, n, positions, m)
        best_case = NEIGHBOUR_LOG_PRIOR - _EXTRA * (m - common) - _LOST * max(n - m, 0)
        if best_case > floor and 2 * common > max(n, m):
            space.draft[0] = neighbour
            bonus = min(NEIGHBOUR_LOG_PRIOR - neighbour.log_prior, 40.0)
            offer(rows, m, mode, bonus, space)
