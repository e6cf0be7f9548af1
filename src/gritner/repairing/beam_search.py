"""Readings of a badly scanned word: many likely confusions at once, and several words run together.

The scan of the lexicon gives up after a few edits, whatever they are. This search follows only the edits
that OCR makes, letter by letter, and keeps the readings that are still the start of some word.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import int64

from gritner.knowledge.alphabet import (
    APOSTROPHE,
    CODES,
    FIRST_LOWER,
    FIRST_UPPER,
    MAX_LENGTH,
    OTHER,
    SPACE,
    WIDTH,
)
from gritner.knowledge.builtin import COMPOUNDING
from gritner.knowledge.compiling import kernel, leaf, prefetch
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.lexicon_tables import (
    EMPTY_KEY,
    Tables,
    extended_key,
    fold,
    home_of,
    length_of,
    slot_of,
)
from gritner.repairing.error_model import KINDS, SYMBOLS, ErrorModel
from gritner.repairing.remembering import Memory, as_array

BEAM, MOVES, RESULTS = 24, 20, 4  # The last result is the best of several words, the others of one.
_RATE = 0.1  # Of errors, in a word that is plainly damaged.
_BOUNDARY, _MARGIN = 3.0, 11.0
_LEAST_FOR_PIECE = np.log(np.array([1, 2e-3, 2e-4, 1e-5, 1e-6, 2e-7]))  # Lists hold every short string.
_TOP_BIT = np.uint64(1 << 63)

READING = np.dtype(
    [
        ("meant", "u1", (WIDTH,)),  # In small letters, with nothing between its words.
        ("key", "u8"),  # The hash of the word that is being spelt.
        ("score", "f4"),  # With the best prior that this word can still reach. Minus infinity if free.
        ("hope", "f4"),  # That prior.
        ("cost", "f4"),  # Of the edits.
        ("cuts", "u4"),  # A bit for each position in the seen spelling at which a further word starts.
        ("follows", "u4"),  # As in _PREFIX.
        ("length", "u1"),
        ("word_start", "u1"),
    ],
    align=True,
)
_PREFIX = np.dtype(
    [
        ("key", "u8"),
        ("hope", "f4"),  # The log prior of the commonest word that starts so.
        ("follows", "u4"),  # A bit for each code, modulo 32, that may come next. It spares most look-ups.
    ]
)
_ANY = 2**32 - 1
_MOVE = np.dtype([("first", "i8"), ("second", "i8"), ("cost", "f8")])


class Searcher(NamedTuple):
    prefixes: np.ndarray
    prefix_keys: np.ndarray  # A view of that table.
    moves: np.ndarray  # [seen symbol, MOVES]: what may have been meant, cheapest first.
    pair_symbol: np.ndarray


def new_searcher(tables: Tables, errors: ErrorModel) -> Searcher:
    chances = errors.chances[:, KINDS.index("ocr")].reshape(SYMBOLS, SYMBOLS)
    letters = np.zeros((SYMBOLS, 2), int)
    letters[:CODES, 0] = np.arange(CODES)
    pairs = np.argwhere(errors.costs.pair_symbol)
    letters[errors.costs.pair_symbol[tuple(pairs.T)]] = pairs
    costs = -np.log(_RATE * chances.astype(float)) + (letters[:, :1] >= FIRST_UPPER)  # Capitals are rarer.
    is_letter = (letters[:, 0] >= FIRST_LOWER) & ((letters[:, 1] >= FIRST_LOWER) | (letters[:, 1] == 0))
    is_letter[[0, APOSTROPHE]] = True
    costs[~is_letter] = np.inf
    lost = np.argsort(costs[1:CODES, 0])[:4] + 1
    moves = np.zeros((SYMBOLS, MOVES), _MOVE)
    for seen in range(1, SYMBOLS):
        options = {}
        for meant in np.argsort(costs[:, seen])[:MOVES][::-1].tolist():
            options[tuple(map(fold.py_func, letters[meant].tolist()))] = costs[meant, seen]
        if OTHER < seen < CODES:
            options |= {(meant, fold.py_func(seen)): costs[meant, 0] for meant in lost}
            options[fold.py_func(seen), APOSTROPHE] = costs[APOSTROPHE, 0]
            options[fold.py_func(seen), 0] = 0
        best = sorted(options.items(), key=lambda option: option[1])[:MOVES]
        moves[seen]["cost"] = np.inf
        moves[seen, : len(best)] = [(*meant, cost) for meant, cost in best]
    prefixes = _prefixes(tables)
    return Searcher(prefixes, prefixes["key"], moves, errors.costs.pair_symbol)


class BeamSearch:
    def __init__(self, lexicon: Lexicon, errors: ErrorModel) -> None:
        self._tables, self._errors = lexicon.tables, errors
        self.finds_compounds = lexicon.language in COMPOUNDING
        self._memory = Memory(self._search)

    @cached_property
    def _searcher(self) -> Searcher:
        return new_searcher(self._tables, self._errors)

    def readings(self, spellings: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
        """[spellings, RESULTS] of READING."""
        results = np.zeros((len(spellings), RESULTS), READING)
        results["score"] = -np.inf
        found = self._memory.results(spellings[is_wanted].view(f"V{WIDTH}").ravel().tolist())
        results[is_wanted] = as_array(found, READING).reshape(-1, RESULTS)
        return results

    def _search(self, spellings: list[bytes]) -> list[bytes]:
        codes = as_array(spellings, np.dtype("u1")).reshape(-1, WIDTH)
        return [row.tobytes() for row in _search(self._tables, self._searcher, codes)]


def _prefixes(tables: Tables) -> np.ndarray:
    size = 4 * len(tables.spelling)
    while not _fill(prefixes := np.zeros(size, _PREFIX), tables):  # NumPy, unlike Numba, asks for huge pages.
        size *= 2
    return prefixes


@kernel
def _fill(prefixes: np.ndarray, tables: Tables) -> bool:
    """Whether they fit."""
    keys, words, used = prefixes["key"], len(tables.spelling), 0
    for word in range(words):
        key, ahead = EMPTY_KEY, tables.spelling[min(word + 2, words - 1)]
        for position in range(length_of(ahead)):
            key = extended_key(key, ahead[position])
            prefetch(keys, home_of(keys, key | _TOP_BIT))
        key, spelling = EMPTY_KEY, tables.spelling[word]
        for position in range(length_of(spelling)):
            key = extended_key(key, spelling[position])
            prefix = prefixes[slot_of(keys, key | _TOP_BIT)]
            if not prefix.key:
                prefix.key, prefix.hope = key | _TOP_BIT, -np.inf
                used += 1
            prefix.hope = max(prefix.hope, tables.log_prior[word])
            prefix.follows |= (spelling[position + 1] > 0) << (spelling[position + 1] & 31)
        if used > 0.8 * len(prefixes):
            return False
    return True


@kernel
def _search(tables: Tables, searcher: Searcher, spellings: np.ndarray) -> np.ndarray:
    results = np.zeros((len(spellings), RESULTS), READING)
    beams, best = np.zeros((WIDTH + 1, BEAM), READING), np.zeros(WIDTH + 1)
    draft = np.zeros(1, READING)
    for row in range(len(spellings)):
        seen, m = spellings[row], length_of(spellings[row])
        for position in range(m + 1):
            best[position] = -np.inf
            for reading in beams[position]:
                reading.score = -np.inf
        for reading in results[row]:
            reading.score = -np.inf
        root = beams[0, 0]
        root.key, root.score, root.hope, root.cost = EMPTY_KEY, 0, 0, 0
        root.cuts, root.length, root.word_start, root.follows = 0, 0, 0, _ANY
        for position in range(m):
            pair = int64(searcher.pair_symbol[seen[position], seen[position + 1]])
            _fetch(tables, searcher, beams[position], int64(seen[position]), best[position] - _MARGIN)
            for rank in range(BEAM):
                if beams[position, rank].score <= best[position] - _MARGIN:
                    continue
                for is_cut in (False, True):
                    reading = beams[position, rank]
                    if is_cut and not _end_word(tables, beams[position], rank, position, seen[position]):
                        break
                    _advance(searcher, reading, int64(seen[position]), beams, best, position + 1, draft)
                    if pair:
                        _advance(searcher, reading, pair, beams, best, position + 2, draft)
        for rank in range(BEAM):
            reading = beams[m, rank]
            if reading.score > -np.inf:
                prior = _word_prior(tables, beams[m], rank, reading.cuts > 0)
                draft[0] = reading
                draft[0].score += prior - reading.hope
                draft[0].meant[reading.length :] = 0
                _keep(results[row, -1:] if reading.cuts else results[row, :-1], draft)
    return results


@leaf
def _fetch(tables: Tables, searcher: Searcher, beam: np.ndarray, symbol: int, least: float) -> None:
    """Most of the time would go in waiting for these rows, one by one."""
    for reading in beam:
        if reading.score > least:
            prefetch(tables.word_keys, home_of(tables.word_keys, reading.key | _TOP_BIT))
            for move in searcher.moves[symbol]:
                if reading.score - move.cost <= least - 2:  # Scores fall by about so much at each step.
                    break
                if reading.follows >> (move.first & 31) & 1:
                    prefetch(
                        searcher.prefixes, home_of(searcher.prefix_keys, _moved(reading.key, move) | _TOP_BIT)
                    )


@leaf
def _moved(key: np.uint64, move: Any) -> np.uint64:
    key = extended_key(key, move.first)
    return extended_key(key, move.second) if move.second else key


@leaf
def _word_prior(tables: Tables, beam: np.ndarray, rank: int, is_piece: bool) -> float:
    reading = beam[rank]
    word = tables.word_index[slot_of(tables.word_keys, reading.key | _TOP_BIT)]
    length = min(int64(reading.length) - int64(reading.word_start), len(_LEAST_FOR_PIECE) - 1)
    if word < 0 or (is_piece and tables.log_prior[word] < _LEAST_FOR_PIECE[length]):
        return -np.inf
    return tables.log_prior[word]


@leaf
def _end_word(tables: Tables, beam: np.ndarray, rank: int, position: int, ahead: int) -> bool:
    """Turn the reading, which has been advanced already, into one that starts a new word here."""
    reading, prior = beam[rank], _word_prior(tables, beam, rank, True)
    if prior == -np.inf or ahead == SPACE:
        return False
    reading.score += prior - reading.hope - _BOUNDARY
    reading.key, reading.hope, reading.word_start, reading.follows = EMPTY_KEY, 0, reading.length, _ANY
    reading.cuts |= 1 << position
    return True


@leaf
def _advance(
    searcher: Searcher,
    reading: Any,  # One READING.
    symbol: int,
    beams: np.ndarray,
    best: np.ndarray,
    target: int,
    draft: np.ndarray,
) -> None:
    for move in searcher.moves[symbol]:
        if reading.score - move.cost <= best[target] - _MARGIN or reading.length + 2 > MAX_LENGTH:
            break
        key, hope, follows = reading.key, reading.hope, reading.follows
        if move.first:
            if not follows >> (move.first & 31) & 1:
                continue
            key = _moved(key, move)
            prefix = searcher.prefixes[slot_of(searcher.prefix_keys, key | _TOP_BIT)]
            if not prefix.key:
                continue
            hope, follows = prefix.hope, prefix.follows
        score = reading.score - move.cost + hope - reading.hope
        if score > best[target] - _MARGIN:
            best[target] = max(best[target], score)
            draft[0] = reading
            new = draft[0]
            new.meant[new.length], new.meant[new.length + 1] = move.first, move.second
            new.length += (move.first > 0) + (move.second > 0)
            new.key, new.hope, new.score, new.cost = key, hope, score, reading.cost + move.cost
            new.follows = follows
            _keep(beams[target], draft)


@leaf
def _keep(beam: np.ndarray, draft: np.ndarray) -> None:
    """In place of the same word's reading, or else of the worst, if it is better."""
    worst = 0
    for rank in range(len(beam)):
        is_alike = beam[rank].key == draft[0].key and (beam[rank].cuts > 0) == (draft[0].cuts > 0)
        if is_alike and beam[rank].score > -np.inf:
            worst = rank
            break
        if beam[rank].score < beam[worst].score:
            worst = rank
    if draft[0].score > beam[worst].score:
        beam[worst] = draft[0]
