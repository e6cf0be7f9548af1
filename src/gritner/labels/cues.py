"""Which words look like names. In English news it is those with a capital, but not for drugs or in German."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gritner.labels.tokens import Tokens

COVERAGE = 0.95  # Of the words in labelled names, the share that a learnt cue marks.
LEAST_WORDS = 30  # In names, to learn from.
FITTED_ROWS = 40_000
# A learnt cue must be so many times as sharp as capitals, since it shares the labels' blind spots.
MARGIN = 2.0


def with_cue(tokens: Tokens, states: Tensor, rows: np.ndarray, tags: np.ndarray) -> Tokens:
    """Learnt from the tags of these rows, unless capitals do nearly as well."""
    is_name = tags > 0
    if tokens.cue is not None or is_name.all() or is_name.sum() < LEAST_WORDS:
        return tokens
    step = len(rows) // FITTED_ROWS + 1
    scores = (states @ _direction(states[rows[::step]], torch.from_numpy(is_name[::step]).float())).numpy()
    cue = scores >= np.quantile(scores[rows[is_name]], 1 - COVERAGE)
    learnt, capitals = (_sharpness(one[rows], is_name) for one in (cue, tokens.has_capital))
    return replace(tokens, cue=cue) if learnt > MARGIN * capitals else tokens


def _direction(states: Tensor, is_name: Tensor) -> Tensor:
    """Ridge regression, stiff enough that it cannot learn which names the labels miss."""
    centred = states - states.mean(0)
    spread = centred.T @ centred + len(states) * torch.eye(states.shape[1])
    return torch.linalg.solve(spread, centred.T @ is_name)


def _sharpness(is_marked: np.ndarray, is_name: np.ndarray) -> float:
    """In proportion to precision times recall, even if the labels miss a random part of the names."""
    return float(is_marked[is_name].mean() ** 2 / is_marked.mean()) if is_marked.any() else 0.0
