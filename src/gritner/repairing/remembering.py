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
        new = list(dict.fromkeys([key for key, result in zip(keys, found, strict=True) if not result]))
        if not new:
            return found
        fresh = dict(zip(new, self._search(new), strict=True))
        if len(known) > REMEMBERED_SPELLINGS:
            known.clear()
        known.update(fresh)
        return [result or fresh[key] for key, result in zip(keys, found, strict=True)]
