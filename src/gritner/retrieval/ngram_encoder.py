"""The light sentence encoder: a sum of learnt vectors, one for each hashed character n-gram."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np

from gritner.retrieval.terms import normalize

VECTORS = "ngrams.npy"
DIMENSIONS = 384
BUCKET_BITS = 15
# Which characters, counted from each position, make up a feature. Those with a gap survive an
# inserted or replaced letter. Saved encoders depend on these, and on the hash.
_SHAPES = np.array([0b11, 0b111, 0b101, 0b1111])


class NgramEncoder:
    learning_rate, batch_size, default_pairs = 0.03, 1024, 200_000

    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors

    @classmethod
    def untrained(cls, sentences: Sequence[str], seed: int) -> "NgramEncoder":
        """Random directions, longer for rarer n-grams."""
        uses = np.bincount(_features(sentences)[0], minlength=1 << BUCKET_BITS)
        weights = np.log((len(sentences) + 2) / (uses + 1)).clip(max=4) / 3
        directions = np.random.default_rng(seed).standard_normal((len(uses), DIMENSIONS), np.float32)
        return cls(directions * weights[:, None].astype(np.float32))

    @classmethod
    def load(cls, folder: Path) -> "NgramEncoder":
        return cls(np.asarray(np.load(folder / VECTORS, mmap_mode="c")))

    def save(self, folder: Path) -> None:
        np.save(folder / VECTORS, self._vectors)

    def embed(self, sentences: Sequence[str]) -> np.ndarray:
        return _unit_sums(self._vectors, *_features(sentences))

    def parameters(self) -> list[Any]:
        import torch

        self._trained = torch.nn.Parameter(torch.from_numpy(self._vectors))  # The two share their memory.
        return [self._trained]

    def forward(self, sentences: Sequence[str]) -> Any:
        import torch

        buckets, offsets = map(torch.from_numpy, _features(sentences))
        return torch.nn.functional.embedding_bag(
            buckets, self._trained, offsets, mode="sum", include_last_offset=True
        )


def _features(sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    texts = [normalize(sentence) for sentence in sentences]
    characters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    return _hash_ngrams(characters, np.cumsum([len(text) for text in texts], dtype=np.int64), _SHAPES)


@numba.njit(cache=True, nogil=True)
def _hash_ngrams(
    characters: np.ndarray, ends: np.ndarray, shapes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct buckets of each sentence, end to end, and where each sentence's begin and end."""
    buckets = np.empty(len(characters) * len(shapes), np.int32)
    offsets = np.zeros(len(ends) + 1, np.int32)
    last_seen_in = np.full(1 << BUCKET_BITS, -1, np.int32)
    count = start = 0
    for sentence, end in enumerate(ends):
        for position in range(start, end):
            for shape in shapes:
                value, at = np.uint64(shape), position
                while shape and at < end:
                    value = (value ^ np.uint64(characters[at] * (shape & 1))) * np.uint64(0x9E3779B97F4A7C15)
                    value ^= value >> np.uint64(29)
                    shape, at = shape >> 1, at + 1
                bucket = value >> np.uint64(64 - BUCKET_BITS)
                if not shape and last_seen_in[bucket] != sentence:
                    last_seen_in[bucket] = sentence
                    buckets[count] = bucket
                    count += 1
        offsets[sentence + 1], start = count, end
    return buckets[:count], offsets


@numba.njit(cache=True, nogil=True, fastmath=True)
def _unit_sums(vectors: np.ndarray, buckets: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    for sentence, total in enumerate(sums):
        for bucket in buckets[offsets[sentence] : offsets[sentence + 1]]:
            vector = vectors[bucket]
            for dimension in range(len(total)):
                total[dimension] += vector[dimension]
        total /= max(np.sqrt((total * total).sum()), 1e-9)
    return sums
