"""Scanning the lexicon for the words that a spelling may stand for.

It goes likeliest block first. One integer for each of the spelling's letters tells which of a block's 64
words have that letter, so a few bit operations rule out nearly all of them, and the scan stops where no word
is frequent enough to reach the shortlist. Each tier of blocks is first sifted one length at a time, which
keeps branches predictable and memory close together. The few blocks that are left are then read in order.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from gritner.knowledge.alphabet import FIRST_LOWER, FIRST_UPPER, WIDTH
from gritner.knowledge.compiling import count_bits, inlined, leaf, prefetch
from gritner.knowledge.lexicon_tables import BLOCK, Tables, fold
from gritner.knowledge.words import LOWER, TITLE, UPPER
from gritner.repairing.shortlist import CASELESS, Workspace, floor_of, offer, write_form
from gritner.repairing.unknown import RAREST_FORM

# Optimistic costs, for pruning: of a seen character that the word lacks, a stray capital, a character lost.
EXTRA, _STRAY, LOST = 6.4, 5.0, 3.2
RARE = np.log(1e-6)
_MOST_EXTRAS, _MOST_LOST = 4, 3
_ALIKE = 8  # So many blocks in a row are sifted as leniently as the first of them.


class Sieve(NamedTuple):
    """The lexicon's blocks, sorted by length. A block is known here by its place in that order."""

    letters: np.ndarray  # As Tables.block_letters.
    tops: np.ndarray  # As Tables.block_log_prior.
    blocks: np.ndarray  # [places]
    tiers: np.ndarray  # The block at which each begins, and then the end.
    bounds: np.ndarray  # The same as places, for each length.


def new_sieve(tables: Tables) -> Sieve:
    size, blocks = len(tables.block_length), np.argsort(tables.block_length, kind="stable")
    tiers = np.unique(np.minimum([1, 16, 64, 256, 768, 2048, size], size))
    in_order = tables.block_length[blocks].astype(int) * (size + 1) + blocks
    bounds = np.searchsorted(in_order, np.arange(WIDTH)[:, None] * (size + 1) + tiers)
    letters = tables.block_letters.take(blocks, axis=1)
    return Sieve(letters, tables.block_log_prior[blocks], blocks, tiers, bounds)


@leaf
def scan(
    tables: Tables,
    sieve: Sieve,
    rows: np.ndarray,
    m: int,
    mode: int,
    features: np.ndarray,
    marks: np.ndarray,
    passed: np.ndarray,
    space: Workspace,
) -> None:
    """To work in: `features` is [WIDTH], `passed` is [blocks], and `marks` has a zero bit for each block."""
    seen, positions = rows[0].meant, space.positions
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
    features, floor = features[:trusted], max(floor_of(rows), -48.0)
    for tier in range(len(sieve.tiers) - 1):
        if tables.block_log_prior[sieve.tiers[tier]] < floor:
            break
        for n in range(max(trusted - _MOST_EXTRAS, 1), min(m + _MOST_LOST + 1, WIDTH)):
            _sift(sieve, tier, features, m, n, floor, marks, passed)
        runs = range(sieve.tiers[tier] // 64, (sieve.tiers[tier + 1] + 63) // 64)
        for run in runs:
            _fetch(tables.spelling, run, marks[run], passed)
        for run in runs:
            while marks[run]:
                block = 64 * run + _lowest_bit(marks[run])
                marks[run] &= marks[run] - uint64(1)
                n = int64(tables.block_length[block])
                extras = _extras(tables.block_log_prior[block], floor, trusted, m, n)
                left = passed[block] if extras >= 0 else uint64(0)
                while left:
                    word = block * BLOCK + _lowest_bit(left)
                    left &= left - uint64(1)
                    extra = trusted - common_length(tables.spelling[word], n, positions, m)
                    if extra > extras:
                        continue
                    best_case = (
                        tables.log_prior[word] - _STRAY * (m - trusted) - EXTRA * extra - LOST * max(n - m, 0)
                    )
                    if best_case > floor:
                        offer_forms(tables, rows, m, mode, word, n, capitals, best_case - floor, space)
                        floor = max(floor_of(rows), floor)


@leaf
def _sift(
    sieve: Sieve,
    tier: int,
    features: np.ndarray,
    m: int,
    n: int,
    floor: float,
    marks: np.ndarray,
    passed: np.ndarray,
) -> None:
    """Mark the tier's blocks of length n in which some word has enough of the spelling's characters."""
    end = sieve.bounds[n, tier + 1]
    for first in range(sieve.bounds[n, tier], end, _ALIKE):
        extras = _extras(sieve.tops[first], floor, len(features), m, n)
        if extras < 0:
            break
        for place in range(first, min(first + _ALIKE, end)):
            block = uint64(sieve.blocks[uint64(place)])
            passed[block] = words = _passing(sieve.letters, features, place, extras)
            marks[block >> uint64(6)] |= uint64(words != 0) << (block & uint64(63))


@leaf
def _fetch(spelling: np.ndarray, run: int, marks: np.uint64, passed: np.ndarray) -> None:
    """Waiting for each word in turn would take longer than comparing it."""
    while marks:
        block = 64 * run + _lowest_bit(marks)
        marks &= marks - uint64(1)
        left = passed[block]
        while left:
            prefetch(spelling, block * BLOCK + _lowest_bit(left))
            left &= left - uint64(1)


@inlined
def _extras(top: float, floor: float, trusted: int, m: int, n: int) -> int:
    """How many trusted characters a word of this length may lack. Below 0, no such word can do."""
    spare = top - floor - _STRAY * (m - trusted) - LOST * max(n - m, 0)
    extras = min(
        int64(spare * (1 / EXTRA)), trusted // 3 + 1 if top > RARE else (trusted + 1) // 3, _MOST_EXTRAS
    )
    return -1 if spare < 0 or trusted - n > extras else extras


@inlined
def _passing(letters: np.ndarray, features: np.ndarray, place: int, extras: int) -> np.uint64:
    """Bit i of has_k: word i lacks at most k of the spelling's characters."""
    has_0 = has_1 = has_2 = has_3 = has_4 = ~uint64(0)
    if extras <= 2:
        for feature in features:
            has = letters[uint64(feature), uint64(place)]
            has_2, has_1, has_0 = has_2 & has | has_1, has_1 & has | has_0, has_0 & has
        return has_0 if extras == 0 else has_1 if extras == 1 else has_2
    for feature in features:
        has = letters[uint64(feature), uint64(place)]
        has_4, has_3 = has_4 & has | has_3, has_3 & has | has_2
        has_2, has_1, has_0 = has_2 & has | has_1, has_1 & has | has_0, has_0 & has
    return has_3 if extras == 3 else has_4


@leaf
def _lowest_bit(bits: np.uint64) -> int:
    return count_bits((bits - uint64(1)) & ~bits)


@inlined
def common_length(word: np.ndarray, n: int, positions: np.ndarray, m: int) -> int:
    """The length of the longest common subsequence, a bit for each position (Crochemore et al., 2001)."""
    state = -1
    for position in range(n):
        matched = state & positions[uint64(fold(word[uint64(position)]))]
        state = (state + matched) | (state - matched)
    return count_bits(~state & ((1 << m) - 1))


@leaf
def offer_forms(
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
