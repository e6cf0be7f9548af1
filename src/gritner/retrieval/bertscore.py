"""BERTScore F1 (Zhang et al., 2020), without IDF weights or rescaling."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numba
import numpy as np

from gritner.errors import GritnerError
from gritner.progress import counter
from gritner.retrieval.transformer import Transformer
from gritner.storage import StrPath

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PAIRS_AT_ONCE = 1024


class TokenVectors(NamedTuple):
    """The subtokens of several sentences, end to end."""

    vectors: np.ndarray  # (subtokens, dimensions), of unit length.
    weights: np.ndarray  # (subtokens,), summing to 1 a sentence. Its two marks have 0, yet can be matched.
    starts: np.ndarray  # (sentences + 1,)

    def sentence(self, number: int) -> "TokenVectors":
        start, end = self.starts[number : number + 2]
        return TokenVectors(self.vectors[start:end], self.weights[start:end], np.array([0, end - start]))

    def only(self, numbers: np.ndarray) -> "TokenVectors":
        sizes = self.starts[numbers + 1] - self.starts[numbers]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        rows = np.arange(starts[-1]) + np.repeat(self.starts[numbers] - starts[:-1], sizes)
        return TokenVectors(self.vectors[rows], self.weights[rows], starts)

    def means(self) -> np.ndarray:
        """(sentences, dimensions). The product of two is the mean cosine of their subtokens."""
        return np.stack([self.weights[a:b] @ self.vectors[a:b] for a, b in pairwise(self.starts)])


def embed_tokens(transformer: Transformer, sentences: Sequence[str], layer: int = -1) -> TokenVectors:
    import torch

    subtokens = transformer.tokenize(sentences)
    starts = np.cumsum([0, *map(len, subtokens)])
    vectors = np.empty((starts[-1], transformer.model.config.hidden_size), np.float32)
    weights = np.empty(starts[-1], np.float32)
    marks = {transformer.tokenizer.cls_token_id, transformer.tokenizer.sep_token_id}
    with torch.inference_mode(), counter("Embedding", "sentences", len(sentences)) as advance:
        for rows, layers, _ in transformer.run(subtokens):
            states = torch.nn.functional.normalize(layers[layer].float(), dim=-1).numpy()
            for row, padded in zip(rows, states, strict=True):
                counted = np.array([subtoken not in marks for subtoken in subtokens[row]])
                vectors[starts[row] : starts[row + 1]] = padded[: len(counted)]
                weights[starts[row] : starts[row + 1]] = counted / max(counted.sum(), 1)
            advance(len(rows))
    return TokenVectors(vectors, weights, starts)


def f1_scores(query: TokenVectors, sentences: TokenVectors) -> np.ndarray:
    """One sentence's score against each of several."""
    import torch

    # (subtokens of the sentences, subtokens of the query)
    cosines = torch.from_numpy(sentences.vectors) @ torch.from_numpy(query.vectors).T
    return _match_greedily(cosines.numpy(), query.weights, sentences.weights, sentences.starts)


@numba.njit(cache=True, fastmath=True)
def _match_greedily(
    cosines: np.ndarray, query_weights: np.ndarray, weights: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    scores = np.zeros(len(starts) - 1, np.float32)
    best_for_query = np.empty(len(query_weights), np.float32)
    for sentence in range(len(scores)):
        best_for_query[:] = -1
        recall = 0.0
        for row in range(starts[sentence], starts[sentence + 1]):
            best = np.float32(-1)
            for column in range(len(best_for_query)):
                best = max(best, cosines[row, column])
                best_for_query[column] = max(best_for_query[column], cosines[row, column])
            recall += weights[row] * best
        precision = (best_for_query * query_weights).sum()
        if precision + recall != 0:
            scores[sentence] = 2 * precision * recall / (precision + recall)
    return scores


def pair_scores(
    candidates: Sequence[str], references: Sequence[str], model: StrPath = DEFAULT_MODEL, layer: int = -1
) -> np.ndarray:
    """Each candidate's F1 against the reference in the same place. An empty sentence scores 0."""
    if len(candidates) != len(references):
        raise GritnerError(f"{len(candidates)} sentences cannot be paired with {len(references)}.")
    transformer = Transformer(model)
    scores = []
    for start in range(0, len(candidates), PAIRS_AT_ONCE):
        left, right = (
            embed_tokens(transformer, side[start : start + PAIRS_AT_ONCE], layer)
            for side in (candidates, references)
        )
        scores += [f1_scores(left.sentence(n), right.sentence(n))[0] for n in range(len(left.starts) - 1)]
    return np.array(scores, np.float32)
