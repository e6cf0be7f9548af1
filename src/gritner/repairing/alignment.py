"""The likeliest edits that turn a meant word into the one seen."""

import numpy as np
from numba import int64, njit

from gritner.knowledge.alphabet import WIDTH
from gritner.repairing.error_model import DOUBLE, SWAP, SYMBOLS, UNDOUBLE, Costs

MAX_EDITS = 6
CELL = np.dtype([("cost", "f4"), ("edit", "u2"), ("meant_step", "u1"), ("seen_step", "u1")], align=True)
_SLACK = 2  # How far an alignment may stray from the diagonals through its two ends.
_FAR = np.float32(1e9)


def new_grid() -> np.ndarray:
    return np.zeros((WIDTH + 1, WIDTH + 1), CELL)


@njit(cache=True, _nrt=False)
def align(
    meant: np.ndarray, n: int, seen: np.ndarray, m: int, costs: Costs, grid: np.ndarray, edits: np.ndarray
) -> float:
    """Fill `edits`, padded with zeros, and return their cost: infinite if they do not fit."""
    # Common ends need no search. A letter of each is left in, for doubled letters and confused pairs.
    skip = 0
    while skip + 1 < min(n, m) and meant[skip] == seen[skip] and meant[skip + 1] == seen[skip + 1]:
        skip += 1
    while min(n, m) > skip + 1 and meant[n - 1] == seen[m - 1] and meant[n - 2] == seen[m - 2]:
        n, m = n - 1, m - 1
    low, high = min(0, m - n) - _SLACK, max(0, m - n) + _SLACK
    price, pair_symbol = costs.edit, costs.pair_symbol
    for i in range(skip, n + 1):
        a = int64(meant[i - 1]) if i > skip else 0
        a_pair = int64(pair_symbol[meant[i - 2], a]) if i > skip + 1 else 0
        lost = UNDOUBLE if i > skip + 1 and meant[i - 2] == a else a * SYMBOLS
        for j in range(max(skip, i + low - 2), min(m, i + high + 2) + 1):
            cell = grid[i, j]
            if j - i < low or j - i > high:
                cell.cost = _FAR
                continue
            b = int64(seen[j - 1]) if j > skip else 0
            best, edit, up, left = (np.float32(0) if a == b == 0 else _FAR), 0, 0, 0
            if a and b:
                edit = 0 if a == b else a * SYMBOLS + b
                best, up, left = grid[i - 1, j - 1].cost + (price[edit] if edit else np.float32(0)), 1, 1
            if a:
                option = lost if lost != UNDOUBLE or b == a else a * SYMBOLS
                cost = grid[i - 1, j].cost + price[option]
                if cost < best:
                    best, edit, up, left = cost, option, 1, 0
            if b:
                option = DOUBLE if a == b and j > skip + 1 and seen[j - 2] == b else b
                cost = grid[i, j - 1].cost + price[option]
                if cost < best:
                    best, edit, up, left = cost, option, 0, 1
            if a and b and a != b:
                b_pair = int64(pair_symbol[seen[j - 2], b]) if j > skip + 1 else 0
                cost = grid[i - 2, j - 1].cost + price[a_pair * SYMBOLS + b] if a_pair else _FAR
                if cost < best:
                    best, edit, up, left = cost, a_pair * SYMBOLS + b, 2, 1
                cost = grid[i - 1, j - 2].cost + price[a * SYMBOLS + b_pair] if b_pair else _FAR
                if cost < best:
                    best, edit, up, left = cost, a * SYMBOLS + b_pair, 1, 2
                if i > skip + 1 and j > skip + 1:
                    swapped = meant[i - 2] == b and seen[j - 2] == a
                    option = SWAP if swapped else a_pair * SYMBOLS + b_pair if a_pair and b_pair else 0
                    cost = grid[i - 2, j - 2].cost + price[option] if option else _FAR
                    if cost < best:
                        best, edit, up, left = cost, option, 2, 2
            cell.cost, cell.edit, cell.meant_step, cell.seen_step = best, edit, up, left

    total, count = grid[n, m].cost, 0
    while n > skip or m > skip:
        cell = grid[n, m]
        if cell.edit:
            if count == MAX_EDITS:
                return np.inf
            edits[count] = cell.edit
            count += 1
        n, m = n - int64(cell.meant_step), m - int64(cell.seen_step)
    for unused in range(count, MAX_EDITS):
        edits[unused] = 0
    return total
