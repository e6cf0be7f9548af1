"""What the rest of the text says about each token, for networks that have few true labels to learn from."""

import numpy as np
import torch
from torch import Tensor

from gritner.labels.tokens import Tokens, numbered

STEM_LETTERS, ENDING_LETTERS = 6, 5
STEM_SIZE, ENDING_SIZE, NEIGHBOUR_SIZE = 192, 96, 64  # Principal components.
FITTED_ROWS = 20_000
FLAG_WEIGHT = 2.0


def with_surroundings(tokens: Tokens, states: Tensor) -> Tensor:
    """Each row goes on with the mean states of like words, its neighbours' states, and facts about case."""
    words = [(word.lower(), word[0].isupper()) for word in tokens.words]
    general = _components(states, states, STEM_SIZE)
    names = states[torch.from_numpy(tokens.is_name_like)] if tokens.is_name_like.any() else states
    parts = [
        states,
        _means(general, numbered((word[:STEM_LETTERS], case) for word, case in words)),
        _means(general[:, -ENDING_SIZE:], numbered((word[-ENDING_LETTERS:], case) for word, case in words)),
        *_neighbours(tokens, _components(states, names, NEIGHBOUR_SIZE)),
        FLAG_WEIGHT * _case(tokens),
    ]
    return torch.cat(parts, 1)


def _components(states: Tensor, fitted: Tensor, size: int) -> Tensor:
    """The strongest come last. They are half whitened, so that the first few do not drown the rest."""
    fitted = fitted[:: len(fitted) // FITTED_ROWS + 1]
    variances, axes = (part[..., -size:] for part in torch.linalg.eigh(fitted.T @ fitted / len(fitted)))
    deviations = variances.clamp(min=1e-4).sqrt()
    return states @ (axes / (deviations * deviations.mean()).sqrt())


def _means(rows: Tensor, groups: np.ndarray) -> Tensor:
    group = torch.from_numpy(groups)
    totals = rows.new_zeros(int(group.max()) + 1, rows.shape[1]).index_add_(0, group, rows)
    return (totals / group.bincount()[:, None])[group]


def _neighbours(tokens: Tokens, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The rows before and after, or zeros at a sentence's edge."""
    is_inside = torch.from_numpy(~tokens.is_first)[:, None]
    return rows.roll(1, 0) * is_inside, (rows * is_inside).roll(-1, 0)


def _case(tokens: Tokens) -> Tensor:
    """A capital means less where the word is often in lower case, and more where it has one mid-sentence."""
    word, capital = numbered(map(str.lower, tokens.words)), tokens.has_capital
    counts = [np.bincount(word, kind)[word] for kind in (~capital, capital & ~tokens.is_first)]
    columns = [*np.log1p(counts) * capital, [*map(str.isupper, tokens.words)], tokens.is_first, capital]
    flags = torch.tensor(np.array(columns, np.float32).T)
    flags = (flags - flags.mean(0)) / flags.std(0, correction=0).clamp(min=0.1)
    return torch.cat([flags, *_neighbours(tokens, flags[:, -1:])], 1)
