"""Running gradient-boosted trees that scripts/fit_chooser.py saved."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from gritner.knowledge.compiling import kernel

_NODE = np.dtype([("feature", "i4"), ("threshold", "f4"), ("children", "i4", (2,))])


class Trees:
    def __init__(self, saved: Mapping[str, Any]) -> None:
        """`saved` has the features' names, and for each tree its inner nodes and its leaves' values.

        An inner node is a feature, a threshold and two children. Child -1 is the tree's first leaf.
        """
        self.features: list[str] = saved["features"]
        trees = saved["trees"]
        sizes = [len(tree["nodes"]) for tree in trees]
        fields = chain.from_iterable(chain.from_iterable(tree["nodes"] for tree in trees))
        table = np.fromiter(fields, float).reshape(-1, 4)
        self._roots = np.cumsum([0, *sizes])[:-1].astype(np.int32)
        self._leaves = np.array([value for tree in trees for value in tree["leaves"]])
        # Children are numbered through all the trees, each of which has one more leaf than inner nodes.
        root = np.repeat(self._roots, sizes)[:, None]
        first_leaf = root + np.repeat(np.arange(len(trees)), sizes)[:, None]
        self._nodes = np.empty(len(table), _NODE)
        self._nodes["feature"], self._nodes["threshold"] = table[:, :2].T
        self._nodes["children"] = table[:, 2:] + np.where(table[:, 2:] < 0, -first_leaf, root)

    def log_odds(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        rows = np.column_stack([features[name] for name in self.features])
        return self.of_rows(rows.astype(np.float32, copy=False))

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        """The log odds for [rows, features]."""
        return _sum_leaves(rows, self._nodes, self._leaves, self._roots)


@kernel
def _sum_leaves(rows: np.ndarray, nodes: np.ndarray, leaves: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """All trees take a step at a time, with no branch that a processor would have to guess."""
    totals = np.zeros(len(rows))
    walking, arrived = np.empty(len(roots), np.int32), np.empty(len(roots), np.int32)
    for row in range(len(rows)):
        for tree in range(len(roots)):
            walking[tree] = roots[tree]
        values, count, done = rows[row], np.uint64(len(roots)), np.uint64(0)
        while count:
            left = np.uint64(0)
            for index in range(count):
                node = nodes[np.uint32(walking[index])]
                child = node.children[np.uint8(not values[np.uint32(node.feature)] <= node.threshold)]
                walking[left] = arrived[done] = child
                left += np.uint64(child >= 0)
                done += np.uint64(child < 0)
            count = left
        for child in arrived:
            totals[row] += leaves[~child]
    return totals
