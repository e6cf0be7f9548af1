"""Running gradient-boosted trees that scripts/fit_chooser.py saved."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import njit

_NODE = np.dtype([("feature", "i4"), ("threshold", "f4"), ("left", "i4"), ("right", "i4")])


class Trees:
    def __init__(self, saved: Mapping[str, Any]) -> None:
        """`saved` has the features' names, and for each tree its inner nodes and its leaves' values.

        An inner node is a feature, a threshold and two children. Child -1 is the tree's first leaf.
        """
        self.features: list[str] = saved["features"]
        trees = saved["trees"]
        self._nodes = np.array([tuple(node) for tree in trees for node in tree["nodes"]], _NODE)
        self._leaves = np.array([value for tree in trees for value in tree["leaves"]])
        self._roots = np.cumsum([0, *(len(tree["nodes"]) for tree in trees)])[:-1]

    def log_odds(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        rows = np.column_stack([features[name] for name in self.features]).astype(np.float32, copy=False)
        return _sum_leaves(rows, self._nodes, self._leaves, self._roots)


@njit(cache=True, nogil=True)
def _sum_leaves(rows: np.ndarray, nodes: np.ndarray, leaves: np.ndarray, roots: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(rows))
    for tree, root in enumerate(roots):
        for row in range(len(rows)):
            child = 0
            while child >= 0:
                node = nodes[root + child]
                child = node.left if rows[row, node.feature] <= node.threshold else node.right
            totals[row] += leaves[root + tree + ~child]  # Each tree has one more leaf than inner nodes.
    return totals
