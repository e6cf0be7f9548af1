"""Numbering equal things, and summing over them, in compiled code."""

import numpy as np

from gritner.knowledge.compiling import helper
from gritner.knowledge.lexicon_tables import slot_of


@helper
def numbered(keys: np.ndarray) -> np.ndarray:
    """Equal keys get one number, counting from 0 in the order of their first appearance. No key is 0."""
    table = np.zeros(2 * len(keys) + 1, np.uint64)
    in_table, numbers, count = np.empty(len(table), np.int32), np.empty(len(keys), np.int32), 0
    for index in range(len(keys)):
        slot = slot_of(table, keys[index])
        if not table[slot]:
            table[slot], in_table[slot] = keys[index], count
            count += 1
        numbers[index] = in_table[slot]
    return numbers


@helper
def totals(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    found = np.zeros(size)
    for index in range(len(groups)):
        found[groups[index]] += values[index]
    return found


@helper
def firsts_of(counts: np.ndarray) -> np.ndarray:
    """Where each of several runs of these lengths begins."""
    firsts = np.zeros(len(counts), np.int64)
    for index in range(1, len(counts)):
        firsts[index] = firsts[index - 1] + counts[index - 1]
    return firsts
