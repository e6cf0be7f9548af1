"""For each spelling, the words that may have been meant."""

from itertools import islice

import numpy as np
from numba import int64

from gritner.knowledge.alphabet import FIRST_UPPER, WIDTH
from gritner.knowledge.compiling import kernel, leaf
from gritner.knowledge.lexicon_tables import Tables, fold, slot_of, word_key
from gritner.knowledge.words import LOWER, NAME, UNKNOWN
from gritner.repairing.beam_search import BeamSearch
from gritner.repairing.error_model import Costs
from gritner.repairing.remembering import Memory, as_array
from gritner.repairing.scanning import EXTRA, LOST, RARE, Sieve, common_length, new_sieve, offer_forms, scan
from gritner.repairing.shortlist import (
    BEAM,
    CANDIDATE,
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
from gritner.repairing.unknown import offer_guesses, score_as_written

_BYTES = CANDIDATE.itemsize
NEIGHBOUR_LOG_PRIOR = np.log(2e-5)  # What a word is worth in the search once the text itself has it.


class CandidateFinder:
    def __init__(self, tables: Tables, costs: Costs, search: BeamSearch) -> None:
        self._tables, self._costs, self._search = tables, costs, search
        self._sieve = new_sieve(tables)
        self._memory = Memory(self._from_lexicon)

    def find(self, layouts: list[Layout], are_scanned: list[bool]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each, all candidates and how many each spelling has. Its first is itself, as written."""
        found = iter(self._memory.results([row for layout in layouts for _, _, row in layout.spellings]))
        space = new_workspace(self._costs)
        return [
            self._completed(layout, list(islice(found, len(layout.spellings))), is_scanned, space)
            for layout, is_scanned in zip(layouts, are_scanned, strict=True)
        ]

    def _completed(
        self, layout: Layout, found: list[bytes], is_scanned: bool, space: Workspace
    ) -> tuple[np.ndarray, np.ndarray]:
        spelt = layout.spelt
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
            self._tables, self._sieve, rows, as_array(spellings, SPELLING), new_workspace(self._costs)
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


@kernel
def _search_lexicon(
    tables: Tables, sieve: Sieve, all_rows: np.ndarray, spelt: np.ndarray, space: Workspace
) -> np.ndarray:
    """Fill the shortlists, and say how far."""
    features, counts = np.empty(WIDTH, np.int64), np.zeros(len(spelt), np.int64)
    marks, passed = np.zeros(len(sieve.blocks) // 64 + 1, np.uint64), np.empty(len(sieve.blocks), np.uint64)
    for index in range(len(all_rows)):
        rows, mode, m = all_rows[index], int64(spelt[index].mode), int64(spelt[index].length)
        for position in range(m):
            rows[0].meant[position] = spelt[index].codes[position]
        for row in rows:
            row.score = -np.inf
        score_as_written(tables, rows, m, mode)
        if mode != FIXED:
            if rows[0].log_prior < RARE:
                offer_guesses(tables, rows, m, mode, space)
            scan(tables, sieve, rows, m, mode, features, marks, passed, space)
        for row in rows:
            counts[index] += row.score > -np.inf
    return counts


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
                offer_forms(tables, rows, m, mode, word, n, capitals, 30.0, space)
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
    if m < 3 or floor > NEIGHBOUR_LOG_PRIOR - LOST:
        return
    positions[:] = 0
    for position in range(m):
        positions[fold(written.meant[position])] |= 1 << position
    for neighbour in neighbours:
        n = int64(neighbour.length)
        if abs(n - m) > 3:
            continue
        common = common_length(neighbour.meant, n, positions, m)
        best_case = NEIGHBOUR_LOG_PRIOR - EXTRA * (m - common) - LOST * max(n - m, 0)
        if best_case > floor and 2 * common > max(n, m):
            space.draft[0] = neighbour
            bonus = min(NEIGHBOUR_LOG_PRIOR - neighbour.log_prior, 40.0)
            offer(rows, m, mode, bonus, space)
