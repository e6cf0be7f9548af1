"""The base model of Hedderich et al. (2021), with its noise layer. Its classes are types, without B and I."""

from collections.abc import Callable
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from gritner.errors import InputError
from gritner.formats.streams import open_text
from gritner.labels.tokens import Tokens
from gritner.model.source import ModelSource
from gritner.model.subwords import Subwords
from gritner.model.torch_engine import load_classifier
from gritner.storage import StrPath

REACH, STATE, DENSE = 3, 300, 100
EPOCHS, BATCH, NOISY_FACTOR, RATE = 80, 100, 15, 1e-3
DEV_EVERY = 10  # Epochs. Scoring dev data costs more than an epoch does.
VECTOR_SIZE = 300


def vectors_from_file(path: StrPath, words: list[str]) -> Tensor:
    """From fastText's or GloVe's text format. A word that it lacks gets zeros."""
    wanted, found = {*words, *map(str.lower, words)}, {}
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            word, _, values = line.strip().partition(" ")
            if word in wanted and (number > 1 or " " in values):
                try:
                    found[word] = torch.tensor([float(value) for value in values.split()])
                except ValueError as error:
                    raise InputError(
                        path, "expected a word and its numbers, with spaces between", number
                    ) from error
    if len({len(vector) for vector in found.values()}) != 1:
        raise InputError(path, "it has no word of the text, or its vectors differ in length")
    missing = torch.zeros_like(next(iter(found.values())))
    return torch.stack([found.get(word, found.get(word.lower(), missing)) for word in words])


def vectors_from_encoder(source: ModelSource, words: list[str]) -> Tensor:
    """The mean of each word's subtoken embeddings, cut down to its principal components."""
    table = load_classifier(source).get_input_embeddings().weight.detach()
    subtokens = Subwords(source).of(words)
    starts = torch.tensor([0, *map(len, subtokens.values())]).cumsum(0)[:-1]
    means = nn.functional.embedding_bag(
        torch.tensor([*chain.from_iterable(subtokens.values())]), table, starts
    )
    means -= means.mean(0)
    means = means @ torch.linalg.eigh(means.T @ means).eigenvectors[:, -VECTOR_SIZE:]
    places = {word: place for place, word in enumerate(subtokens)}
    return (0.3 * means / means.std())[[places[word] for word in words]]


class BaseModel(nn.Module):
    def __init__(self, tokens: Tokens, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self._vectors = nn.functional.pad(vectors, (0, 0, 0, 1))
        around = np.arange(len(tokens))[:, None] + np.arange(-REACH, REACH + 1)
        first, last = (tokens.edges[tokens.sentence + side, None] for side in (0, 1))
        self._windows = torch.from_numpy(np.where((first <= around) & (around < last), around, len(tokens)))
        self.lstm = nn.LSTM(vectors.shape[1], STATE, batch_first=True, bidirectional=True)
        self.dense = nn.Sequential(nn.Linear(2 * STATE, DENSE), nn.ReLU(), nn.Linear(DENSE, classes))

    def forward(self, rows: Tensor) -> Tensor:
        _, (states, _) = self.lstm(self._vectors[self._windows[rows]])
        return self.dense(torch.cat(tuple(states), 1)).softmax(1)

    @torch.no_grad()
    def predict(self, rows: np.ndarray) -> np.ndarray:
        return torch.cat([self(piece) for piece in torch.from_numpy(rows).split(1024)]).argmax(1).numpy()

    def fit(
        self,
        clean: tuple[np.ndarray, np.ndarray],
        noisy: tuple[np.ndarray, np.ndarray],
        noise: np.ndarray,
        dev_score: Callable[["BaseModel"], float],
        epochs: int = EPOCHS,
    ) -> None:
        """Each side is rows and their classes. The weights left are those with the best dev score."""
        sides = [
            (
                torch.from_numpy(np.stack(side, 1)),
                torch.from_numpy(channel).float(),
                size,
                torch.optim.Adam(self.parameters(), RATE, fused=True),
            )
            for side, channel, size in [
                (clean, np.eye(len(noise)), len(clean[0])),
                (noisy, noise, NOISY_FACTOR * len(clean[0])),
            ]
        ]
        best, best_weights = -1.0, {}
        for epoch in range(1, epochs + 1):
            for pairs, channel, size, optimizer in sides:
                for batch in pairs[torch.randperm(len(pairs))[:size]].split(BATCH):
                    optimizer.zero_grad()
                    nn.functional.nll_loss((self(batch[:, 0]) @ channel + 1e-7).log(), batch[:, 1]).backward()
                    optimizer.step()
            if (epoch % DEV_EVERY == 0 or epoch == epochs) and (score := dev_score(self)) >= best:
                best, best_weights = score, {name: one.clone() for name, one in self.state_dict().items()}
        self.load_state_dict(best_weights)
