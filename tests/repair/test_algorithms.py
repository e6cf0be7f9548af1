import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from gritner.knowledge.alphabet import CODES, Alphabet
from gritner.repairing.alignment import MAX_EDITS, align, new_grid
from gritner.repairing.error_model import SYMBOLS, Costs
from gritner.repairing.lattice import build_lattice, forward_backward
from gritner.repairing.remembering import Memory
from gritner.repairing.slots import SLOT

UNIT_COSTS = Costs(np.ones(SYMBOLS**2, np.float32), np.zeros((CODES, CODES), np.uint8))
WORDS = st.text("abc", min_size=1, max_size=5)


@given(WORDS, WORDS)
def test_with_unit_costs_alignment_is_the_edit_distance(meant, seen):
    codes, edits = Alphabet("abc").encode([meant, seen]).copy(), np.zeros(MAX_EDITS, np.uint16)
    cost = align(codes[0], len(meant), codes[1], len(seen), UNIT_COSTS, new_grid(), edits)
    assert cost == np.count_nonzero(edits) == OSA.distance(meant, seen)


@pytest.mark.parametrize("seed", range(5))
def test_posteriors_agree_with_enumerating_every_path(seed):
    rng = np.random.default_rng(seed)
    # Three words between two boundaries. The first two may be one word, and the third may be two.
    nodes = [(0, 8), (8, 16), (8, 24), (16, 24), (24, 32), (24, 25), (25, 32), (32, 40)]
    slots = np.zeros(len(nodes), SLOT)
    slots["source"], slots["target"] = np.array(nodes).T
    slots["spelling"] = [0, 1, 2, 3, 4, 5, 6, 0]
    lattice = build_lattice(slots, np.array([1, *rng.integers(1, 4, 6)]))
    source, target = slots["source"][lattice.slot], slots["target"][lattice.slot]
    edges = range(len(source))
    arcs = sorted(
        ((a, b) for a in edges for b in edges if target[a] == source[b]), key=lambda arc: target[arc[0]]
    )
    chances, log_emissions = rng.random(len(arcs)), rng.normal(0, 2, len(source))

    @cache
    def paths(edge):
        return [(edge, *rest) for a, b in arcs if a == edge for rest in paths(b)] or [(edge,)]

    expected = np.zeros(len(source))
    for path in paths(0):
        steps = [chances[arcs.index(arc)] for arc in itertools.pairwise(path)]
        expected[list(path)] += np.prod(steps) * np.exp(log_emissions[list(path)].sum())
    np.testing.assert_allclose(forward_backward(lattice, chances, log_emissions)[0], expected / expected[0])


def test_a_spelling_is_searched_for_once_until_the_memory_is_full(monkeypatch):
    monkeypatch.setattr("gritner.repairing.remembering.REMEMBERED_SPELLINGS", 2)
    asked = []
    memory = Memory(lambda keys: asked.extend(keys) or [key.upper() for key in keys])
    for keys in (b"a b a", b"b c", b"a d", b"a"):
        assert memory.results(keys.split()) == keys.upper().split()
    assert asked == b"a b c d a".split()
