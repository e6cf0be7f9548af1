"""Small networks on frozen features. Many are trained side by side, which makes folds and seeds cheap."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

HIDDEN, BATCH = 128, 192
DROPOUT = 0.2


class ProbeData(NamedTuple):
    """What one probe learns from."""

    rows: np.ndarray
    targets: np.ndarray  # [rows, classes]: a distribution, or for a noise layer, each class's likelihood.
    weights: np.ndarray | None = None  # How often to draw each row.


def standardised(features: np.ndarray, training_rows: int | None = None) -> Tensor:
    """By the mean and deviation of the first rows."""
    rows = torch.from_numpy(features).float()
    deviation, mean = torch.std_mean(rows[:training_rows], 0, correction=0)
    return rows.sub_(mean).div_(deviation + 1e-4)


class Probes(nn.Module):
    def __init__(self, features: Tensor, count: int, classes: int, seed: int) -> None:
        super().__init__()
        self._features, self._rng = features, np.random.default_rng(seed)
        generator, width = torch.Generator().manual_seed(seed), features.shape[1]
        self.inner = nn.Parameter(torch.randn(count, width, HIDDEN, generator=generator) * 0.5 * width**-0.5)
        self.inner_bias = nn.Parameter(torch.zeros(count, 1, HIDDEN))
        # Starting from O spares the hidden units from learning only that, which a short fit cannot undo.
        self.outer = nn.Parameter(0.1 * torch.randn(count, HIDDEN, classes, generator=generator))
        self.outer_bias = nn.Parameter(4.0 * (torch.arange(classes) == 0).repeat(count, 1, 1))

    def copies(self, count: int) -> "Probes":
        """That many, made of these in turn."""
        copy = deepcopy(self, {id(self._features): self._features})
        for name, values in self.named_parameters():
            setattr(copy, name, nn.Parameter(values.detach()[torch.arange(count) % len(values)]))
        return copy

    def forward(self, rows: Tensor, kept: Tensor | float = 1.0) -> Tensor:
        """[probes, rows, width] to log-probabilities."""
        hidden = torch.baddbmm(self.inner_bias, rows, self.inner).relu() * kept
        return torch.baddbmm(self.outer_bias, hidden, self.outer).log_softmax(2)

    def fit(
        self,
        datasets: Sequence[ProbeData],
        steps: int,
        rate: float = 2e-3,
        robustness: float = 0.0,
        are_likelihoods: bool = False,
        input_dropout: float = 0.0,
    ) -> "Probes":
        """A `robustness` above 0 gives generalised cross-entropy, where unlikely labels count little."""
        optimizer = torch.optim.AdamW(self.parameters(), rate, weight_decay=0.1, fused=True)
        draws = [self._draws(data, steps) for data in datasets]
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 10, 1 - step / steps)
            rows = np.stack([data.rows[drawn[step]] for data, drawn in zip(datasets, draws, strict=True)])
            wanted = np.stack([one.targets[drawn[step]] for one, drawn in zip(datasets, draws, strict=True)])
            inputs = nn.functional.embedding(torch.from_numpy(rows), self._features)
            if input_dropout:
                inputs *= self._kept(inputs.shape[2], input_dropout)
            found = self(inputs, self._kept(HIDDEN, DROPOUT))
            targets = torch.from_numpy(wanted).float()
            fits = (found + targets.log()).logsumexp(2) if are_likelihoods else (found * targets).sum(2)
            losses = -(robustness * fits).exp() / robustness if robustness and step > steps / 5 else -fits
            losses.mean(1).sum().backward()
            optimizer.step()
            optimizer.zero_grad()
        return self

    def _kept(self, width: int, dropout: float) -> Tensor:
        """One mask serves every probe."""
        is_kept = self._rng.random((BATCH, width), np.float32) > dropout
        return torch.from_numpy(is_kept / np.float32(1 - dropout))

    def _draws(self, data: ProbeData, steps: int) -> np.ndarray:
        chances = None if data.weights is None else data.weights / data.weights.sum(dtype=float)
        return self._rng.choice(len(data.rows), (steps, BATCH), p=chances).astype(np.int32)

    @torch.no_grad()
    def predict(self, rows: np.ndarray | slice) -> np.ndarray:
        """[probes, rows, classes], in log space."""
        pieces = self._features[rows].split(2048)
        return torch.cat([self(piece.expand(len(self.inner), -1, -1)) for piece in pieces], 1).numpy()
