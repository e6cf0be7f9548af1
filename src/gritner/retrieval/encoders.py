"""What the dense retriever needs of a sentence encoder, and the paper's kind: a transformer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from gritner.retrieval.ngram_encoder import VECTORS, NgramEncoder
from gritner.retrieval.transformer import Transformer
from gritner.storage import StrPath


class Encoder(Protocol):
    learning_rate: float
    batch_size: int
    default_pairs: int

    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        """[sentences, dimensions], of unit length."""

    def parameters(self) -> list[Any]:
        """The tensors to train. It is called once, before `forward`."""

    def forward(self, sentences: Sequence[str]) -> Any:
        """As `embed`, but a tensor with gradients, of any length."""

    def save(self, folder: Path) -> None: ...


class TransformerEncoder:
    """The mean over subtokens of the first and the last layer."""

    learning_rate, batch_size, default_pairs = 2e-4, 32, 20_000

    def __init__(self, name: StrPath) -> None:
        self._transformer = Transformer(name)

    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        import torch

        with torch.no_grad():
            return torch.nn.functional.normalize(self.forward(sentences)).numpy()

    def parameters(self) -> list[Any]:
        return list(self._transformer.model.parameters())

    def forward(self, sentences: Sequence[str]) -> Any:
        import torch

        means = torch.zeros(len(sentences), self._transformer.model.config.hidden_size)
        for rows, layers, mask in self._transformer.run(self._transformer.tokenize(sentences)):
            means[rows] = ((layers[1] + layers[-1]) / 2 * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return means

    def save(self, folder: Path) -> None:
        self._transformer.model.save_pretrained(folder)
        self._transformer.tokenizer.save_pretrained(folder)


def load_encoder(folder: Path) -> Encoder:
    return NgramEncoder.load(folder) if (folder / VECTORS).exists() else TransformerEncoder(folder)
