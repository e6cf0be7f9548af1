"""Finding the keys that noise could have turned into a given one, at a bounded cost for each."""

from collections.abc import Iterator, Sequence

import numpy as np
from numba import njit

LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"
NOTHING, OTHER = len(LETTERS), len(LETTERS) + 1  # The last two rows and columns of a table of edit costs.
_MAX_LENGTH = 60  # Longer keys are found only exactly.
_POSTINGS = 3000  # A search reads the lists of its rarest n-grams, until it has read this many entries.
_COMPARED = 24


def _encoded(keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    keys = [key if len(key) <= _MAX_LENGTH else "" for key in keys]
    codes = np.frombuffer("".join(keys).encode("utf-32-le", "surrogatepass"), np.int32)
    return codes, np.concatenate([[0], np.cumsum(np.fromiter(map(len, keys), np.int64, len(keys)))])


@njit(cache=True, nogil=True)
def _grams(codes: np.ndarray, size: int, out: np.ndarray) -> int:
    """Hash the key's runs of three and of four letters, with its ends marked, into `out`."""
    count = 0
    for length in range(3, 5 if len(codes) else 3):
        for start in range(-2, len(codes) + 3 - length):
            value = length
            for at in range(start, start + length):
                value = (value * 1_000_003 + (codes[at] if 0 <= at < len(codes) else 1)) % 2_147_483_647
            out[count] = value % size
            count += 1
    return count


@njit(cache=True, nogil=True)
def _invert(codes: np.ndarray, ends: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    grams, starts = np.empty(2 * _MAX_LENGTH + 4, np.int64), np.zeros(size + 1, np.int64)
    for key in range(len(ends) - 1):
        for at in range(_grams(codes[ends[key] : ends[key + 1]], size, grams)):
            starts[grams[at]] += 1
    for gram in range(size):
        starts[gram + 1] += starts[gram]
    postings = np.empty(starts[size], np.int32)
    for key in range(len(ends) - 1):
        for at in range(_grams(codes[ends[key] : ends[key + 1]], size, grams)):
            starts[grams[at]] -= 1
            postings[starts[grams[at]]] = key
    return starts, postings


@njit(cache=True, nogil=True)
def _symbol(code: int) -> int:
    return code - 97 if 97 <= code <= 122 else code - 22 if 48 <= code <= 57 else OTHER


@njit(cache=True, nogil=True)
def edit_cost(meant: np.ndarray, seen: np.ndarray, costs: np.ndarray, row: np.ndarray) -> float:
    row[0] = 0
    for at in range(len(seen)):
        row[at + 1] = row[at] + costs[NOTHING, _symbol(seen[at])]
    for letter in meant:
        source = _symbol(letter)
        diagonal, row[0] = row[0], row[0] + costs[source, NOTHING]
        for at in range(len(seen)):
            target = _symbol(seen[at])
            best = diagonal + (0.0 if letter == seen[at] else costs[source, target])
            best = min(best, row[at + 1] + costs[source, NOTHING], row[at] + costs[NOTHING, target])
            diagonal, row[at + 1] = row[at + 1], best
    return row[len(seen)]


@njit(cache=True, nogil=True)
def _search(
    index: tuple, queries: tuple, costs: np.ndarray, found: np.ndarray, found_costs: np.ndarray
) -> None:
    codes, ends, starts, postings = index
    query_codes, query_ends = queries
    shared, touched = np.zeros(len(ends), np.uint8), np.empty(_POSTINGS, np.int32)
    grams, row = np.empty(2 * _MAX_LENGTH + 4, np.int64), np.empty(_MAX_LENGTH + 1)
    lengths, levels = np.empty_like(grams), np.empty(256, np.int64)
    for query in range(len(query_ends) - 1):
        seen = query_codes[query_ends[query] : query_ends[query + 1]]
        count = _grams(seen, len(starts) - 1, grams)
        for at in range(count):
            lengths[at] = starts[grams[at] + 1] - starts[grams[at]]
        read = touches = 0
        for _ in range(count):
            rarest = lengths[:count].argmin()
            if read + lengths[rarest] > _POSTINGS:
                break
            read, lengths[rarest] = read + lengths[rarest], 1 << 40
            for key in postings[starts[grams[rarest]] : starts[grams[rarest] + 1]]:
                if not shared[key]:
                    touched[touches] = key
                    touches += 1
                shared[key] = min(shared[key] + 1, 120)
        levels[:] = 0
        for key in touched[:touches]:
            shared[key] = max(2 * shared[key] + 8 - abs(ends[key + 1] - ends[key] - len(seen)), 1)
            levels[shared[key]] += 1
        level, room = 255, _COMPARED  # Keys above this level are compared, and `room` of those at it.
        while level and levels[level] < room:
            level, room = level - 1, room - levels[level]
        for key in touched[:touches]:
            if shared[key] == level:
                room -= 1
            if shared[key] > level or (shared[key] == level and room >= 0):
                cost = edit_cost(codes[ends[key] : ends[key + 1]], seen, costs, row)
                worst = found_costs[query].argmax()
                if 0 < cost < found_costs[query, worst]:
                    found[query, worst], found_costs[query, worst] = key, cost
            shared[key] = 0


class NearIndex:
    def __init__(self, keys: Sequence[str]) -> None:
        codes, ends = _encoded(keys)
        self._index = codes, ends, *_invert(codes, ends, len(codes) + 1009)

    def search(
        self, queries: Sequence[str], costs: np.ndarray, limit: int, cost_a_letter: float
    ) -> Iterator[tuple[int, int, float]]:
        """Each query's cheapest keys other than itself, as the query's position, the key's and the cost."""
        codes, ends = _encoded(queries)
        found = np.full((len(queries), limit), -1, np.int32)
        found_costs = np.repeat(np.diff(ends)[:, None] * float(cost_a_letter), limit, axis=1)
        _search(self._index, (codes, ends), costs, found, found_costs)
        rows, columns = np.nonzero(found >= 0)
        return zip(
            rows.tolist(), found[rows, columns].tolist(), found_costs[rows, columns].tolist(), strict=True
        )
