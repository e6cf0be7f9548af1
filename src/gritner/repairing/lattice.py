"""Every candidate in every slot as an edge, joined by arcs that a word bigram model weighs."""

from typing import NamedTuple

import numpy as np

from gritner.knowledge.alphabet import FIRST_LOWER
from gritner.knowledge.compiling import helper, inlined, kernel
from gritner.knowledge.lexicon_tables import Tables, pair_key, slot_of
from gritner.knowledge.words import BOUNDARY, LOWER, NAME, NAME_FOLLOWS, TITLE, UNKNOWN, UPPER
from gritner.repairing.constants import Constants
from gritner.repairing.grouping import firsts_of
from gritner.repairing.unknown import RAREST_FORM

_NAMES = NAME_FOLLOWS[0]


class Lattice(NamedTuple):
    slot: np.ndarray  # [edges], ordered by source node
    candidate: np.ndarray  # [edges]
    leaving: np.ndarray  # [nodes + 1]: node i's outgoing edges are leaving[i] to leaving[i + 1]
    entering: np.ndarray  # [nodes + 1]: its incoming edges are by_target[entering[i] : entering[i + 1]]
    by_target: np.ndarray  # [edges]


@kernel
def build_lattice(slots: np.ndarray, counts: np.ndarray) -> Lattice:
    """`counts` is how many candidates each spelling has."""
    written, edges = firsts_of(counts), 0
    node_at, nodes = np.empty(slots[-1].target + 1, np.int64), 0
    for index in range(len(slots)):
        edges += counts[slots[index].spelling]
        if not index or slots[index].source != slots[index - 1].source:
            node_at[slots[index].source] = nodes
            nodes += 1
    node_at[-1] = nodes
    outgoing, incoming = np.zeros(nodes + 1, np.int64), np.zeros(nodes + 1, np.int64)
    for one in slots:
        outgoing[node_at[one.source]] += counts[one.spelling]
        incoming[node_at[one.target]] += counts[one.spelling]
    slot, candidate, by_target = (
        np.empty(edges, np.int64),
        np.empty(edges, np.int64),
        np.empty(edges, np.int64),
    )
    free, edge = firsts_of(incoming), 0
    for index in range(len(slots)):
        spelling, target = slots[index].spelling, node_at[slots[index].target]
        for rank in range(counts[spelling]):
            slot[edge], candidate[edge], by_target[free[target]] = index, written[spelling] + rank, edge
            free[target] += 1
            edge += 1
    return Lattice(slot, candidate, firsts_of(outgoing), firsts_of(incoming), by_target)


@helper
def weigh_arcs(
    tables: Tables,
    lattice: Lattice,
    candidates: np.ndarray,
    priors: np.ndarray,
    opens_sentence: np.ndarray,
    tuned: Constants,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each arc's two edges and P(second | first), node by node and then by first edge."""
    leaving, entering = lattice.leaving, lattice.entering
    edges = len(lattice.slot)
    word, is_name = np.empty(edges, np.int64), np.empty(edges, np.int64)
    share, prior, after_name = np.ones(edges), np.empty(edges), np.empty(edges)
    for edge in range(edges):
        candidate = candidates[lattice.candidate[edge]]
        word[edge], is_name[edge], prior[edge] = (
            candidate.word,
            candidate.form != LOWER,
            priors[lattice.candidate[edge]],
        )
        if candidate.word > UNKNOWN:
            share[edge] = max(tables.forms[candidate.word, candidate.form], RAREST_FORM[candidate.form])
        else:  # Of its class.
            share[edge] = min(prior[edge] / np.exp(tables.log_prior[candidate.word]), 1.0)
        if opens_sentence[lattice.slot[edge]] and candidate.form != UPPER:
            small = tables.forms[candidate.word, LOWER] if candidate.word > UNKNOWN else 0.0
            titled = share[edge] if candidate.word > UNKNOWN else 1.0
            raised = (
                1 + small * (1 - tuned.small_start) / titled if candidate.form == TITLE else tuned.small_start
            )
            if candidate.form == TITLE or candidate.meant[0] >= FIRST_LOWER:
                share[edge] *= raised
                prior[edge] *= raised
            is_name[edge] &= small < 0.5
        after_name[edge] = (
            tables.pair_chance[slot_of(tables.pair_keys, pair_key(NAME, word[edge]))] * share[edge]
        )

    total = 0
    for node in range(len(leaving) - 1):
        total += (leaving[node + 1] - leaving[node]) * (entering[node + 1] - entering[node])
    firsts, seconds, chances = np.empty(total, np.int64), np.empty(total, np.int64), np.empty(total)
    arc = 0
    for node in range(len(leaving) - 1):
        for first in lattice.by_target[entering[node] : entering[node + 1]]:
            before, named = word[first], is_name[first]
            names_follow = tables.name_follows[before, named]
            for second in range(leaving[node], leaving[node + 1]):
                if is_name[second]:
                    chance = names_follow * prior[second] / _NAMES
                else:
                    chance = prior[second] / (1 - _NAMES)
                    if named:  # What follows a rare name is what follows names.
                        chance = after_name[second] + chance * tables.backoff[NAME]
                    chance *= 1 - names_follow
                if before != NAME:
                    chance *= tables.backoff[before]
                    slot = slot_of(tables.pair_keys, pair_key(before, word[second]))
                    if tables.pair_keys[slot]:
                        fit = share[second]
                        if before != BOUNDARY:
                            fit *= _case_fit(tables, slot, 1, word[second], is_name[second], tuned.pair_case)
                            fit *= (
                                1.0
                                if opens_sentence[lattice.slot[first]]
                                else _case_fit(tables, slot, 0, before, named, tuned.pair_case)
                            )
                        chance += tables.pair_chance[slot] * fit
                firsts[arc], seconds[arc], chances[arc] = first, second, chance
                arc += 1
    return firsts, seconds, chances


@inlined
def _case_fit(tables: Tables, slot: int, side: int, word: int, is_name: int, weight: float) -> float:
    """How much likelier the word is to have this case in this pair than elsewhere, as "new" before "York"."""
    stored = tables.pair_capitalised[slot, side]
    if not stored or word <= UNKNOWN:
        return 1.0
    here, usually = (stored - 1) / 254, 1 - tables.forms[word, LOWER]
    if not is_name:
        here, usually = 1 - here, 1 - usually
    return 1 - weight + weight * here / max(usually, RAREST_FORM[is_name])


@kernel
def forward_backward(
    lattice: Lattice, arc_chances: np.ndarray, log_emissions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The probability of each edge and of each arc, and each edge's log forward score."""
    leaving, entering, by_target = lattice.leaving, lattice.entering, lattice.by_target
    nodes, edges = len(leaving) - 1, len(log_emissions)
    log_forward, inflow = np.zeros(edges), np.zeros(edges)
    arc_posterior = np.empty(len(arc_chances))
    arc = 0
    for node in range(1, nodes):
        peak = -np.inf
        for rank in range(entering[node], entering[node + 1]):
            peak = max(peak, log_forward[by_target[rank]])
        for rank in range(entering[node], entering[node + 1]):
            weight = np.exp(log_forward[by_target[rank]] - peak)
            for second in range(leaving[node], leaving[node + 1]):
                arc_posterior[arc] = weight * arc_chances[arc]
                inflow[second] += arc_posterior[arc]
                arc += 1
        for second in range(leaving[node], leaving[node + 1]):
            log_forward[second] = peak + np.log(inflow[second]) + log_emissions[second]

    # Going back, each edge hands its probability to its arcs in proportion to what they brought in.
    posterior = np.zeros(edges)
    posterior[edges - 1] = 1.0
    for node in range(nodes - 1, 0, -1):
        for rank in range(entering[node + 1] - 1, entering[node] - 1, -1):
            for second in range(leaving[node + 1] - 1, leaving[node] - 1, -1):
                arc -= 1
                arc_posterior[arc] *= posterior[second] / inflow[second]
                posterior[by_target[rank]] += arc_posterior[arc]
    return posterior, arc_posterior, log_forward
