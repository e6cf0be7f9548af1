"""Keeping the results of a search that depends on the spelling alone."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

REMEMBERED_SPELLINGS = 50_000


class Memory:
    def __init__(self, dtype: np.dtype, width: int) -> None:
        self._dtype, self._width = dtype, width
        self._rows: dict[Hashable, bytes] = {}

    def rows(self, keys: Sequence[Hashable], search: Callable[[list[int]], np.ndarray]) -> np.ndarray:
        """[keys, width], as a copy. `search` is given the places of the keys that are new."""
        found = [self._rows.get(key, b"") for key in keys]
        if new := [index for index, row in enumerate(found) if not row]:
            fresh = search(new).view(f"V{self._width * self._dtype.itemsize}").ravel().tolist()
            if len(self._rows) > REMEMBERED_SPELLINGS:
                self._rows.clear()
            for index, row in zip(new, fresh, strict=True):
                found[index] = self._rows[keys[index]] = row
        return np.frombuffer(bytearray().join(found), self._dtype).reshape(-1, self._width)
