"""Keeping the results of a search that depends on the spelling alone."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

REMEMBERED_SPELLINGS = 50_000


def as_array(rows: Iterable[bytes], dtype: np.dtype) -> np.ndarray:
    return np.frombuffer(bytearray().join(rows), dtype)


class Memory:
    def __init__(self, search: Callable[[list[bytes]], Iterable[bytes]]) -> None:
        """`search` gives a result, never empty, for each of some keys."""
        self._search = search
        self._results: dict[bytes, bytes] = {}

    def results(self, keys: Sequence[bytes]) -> list[bytes]:
        known = self._results
        found = [known.get(key, b"") for key in keys]
        if new := [index for index, result in enumerate(found) if not result]:
            if len(known) > REMEMBERED_SPELLINGS:
                known.clear()
            for index, result in zip(new, self._search([keys[index] for index in new]), strict=True):
                found[index] = known[keys[index]] = result
        return found
