"""A model stored as its difference from another.

A tensor with a weight's own name replaces that weight. The product of a pair, named for a linear layer with
`.up` [outputs, rank] and `.down` [rank, inputs], is added to that layer's weight (LoRA; Hu et al., 2022).
"""

from collections.abc import Callable, Mapping

import numpy as np

UP, DOWN = "up", "down"
Difference = Mapping[str, np.ndarray]


def changed(name: str, original: Callable[[], np.ndarray], difference: Difference) -> np.ndarray:
    if name in difference:
        return difference[name]
    layer = name.removesuffix("weight")
    if layer + UP in difference:
        return original() + difference[layer + UP] @ difference[layer + DOWN]
    return original()


def combined(first: Difference, second: Difference) -> dict[str, np.ndarray]:
    """One that does what both do in turn. The ranks add up."""
    both = {**first, **second}
    for name in first.keys() & second.keys():
        if (part := name.rpartition(".")[2]) in (UP, DOWN):
            both[name] = np.concatenate([first[name], second[name]], axis=int(part == UP))
    return both
