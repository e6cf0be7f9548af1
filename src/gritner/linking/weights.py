"""The learnt numbers of grouping and linking, which scripts/fit_linking.py refits."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def _sum_of_leaves(
    rows: np.ndarray, features: np.ndarray, values: np.ndarray, rights: np.ndarray, roots: np.ndarray
) -> np.ndarray:
    sums = np.zeros(len(rows))
    for row in range(len(rows)):
        for node in roots:
            while features[node] >= 0:
                node = node + 1 if rows[row, features[node]] <= values[node] else rights[node]
            sums[row] += values[node]
    return sums


class Trees:
    """Boosted trees that give a chance. A tree is a leaf's value, or [feature, threshold, left, right]."""

    def __init__(self, trees: list[Any]) -> None:
        nodes: list[list[float]] = []

        def add(tree: Any) -> int:
            at = len(nodes)
            nodes.append([*tree[:2], 0] if isinstance(tree, list) else [-1, tree, 0])
            if isinstance(tree, list):
                add(tree[2])
                nodes[at][2] = add(tree[3])
            return at

        roots = np.array([add(tree) for tree in trees])
        features, values, rights = np.array(nodes, float).T.copy()
        self._arrays = features.astype(np.int64), values, rights.astype(np.int64), roots

    def chances(self, rows: Any) -> np.ndarray:
        if not len(rows):
            return np.zeros(0)
        return 1 / (1 + np.exp(-_sum_of_leaves(np.ascontiguousarray(rows, np.float32), *self._arrays)))


class Weights(NamedTuple):
    edit_costs: np.ndarray  # [meant, seen], as -log P
    same_name: Trees  # Whether one spelling is a damaged form of another.
    by_name: Trees  # Whether a record is the one meant, from the name and earlier decisions.
    in_context: Trees  # The same, given also where the other places are.
    join_above: float
    link_above: float

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Weights":
        same_name, by_name, in_context = (
            Trees(stored[key]) for key in ("same_name", "by_name", "in_context")
        )
        costs = np.array(stored["edit_costs"], float)
        return cls(costs, same_name, by_name, in_context, stored["join_above"], stored["link_above"])


@cache
def shipped_weights() -> Weights:
    return Weights.from_json(json.loads(files("gritner.linking").joinpath("weights.json").read_bytes()))
