"""Sentences as arrays, so that a GPU need not wait for repair. All our encoders share one vocabulary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from gritner.model.subwords import Subwords
from gritner.model.windows import Batch
from gritner.parallel import batched
from gritner.storage import replacing
from gritner.training.corpus import TagSet
from gritner.training.examples import HINT_DROPOUT, Step

TAGS = TagSet(["PER", "LOC", "ORG", "MISC"])
PIECE_SUBTOKENS = 160  # A longer sentence is cut.
NEGLIGIBLE = 0.02


@dataclass
class Encoded:
    ids: np.ndarray  # [subtokens]
    is_first: np.ndarray  # [subtokens]: whether it starts a word.
    lengths: np.ndarray  # [windows]
    targets: np.ndarray  # [words, tags], from `as_bytes`.
    hints: np.ndarray  # [words, kinds], with no kinds for a model that takes none.

    @classmethod
    def of(
        cls, sentences: Sequence[list[str]], targets: np.ndarray, hints: np.ndarray | None, subwords: Subwords
    ) -> "Encoded":
        known, ids, firsts, lengths = subwords.of(chain.from_iterable(sentences)), [], [], []
        for words in sentences:
            for piece in batched(map(known.get, words), PIECE_SUBTOKENS, len):
                start = len(ids)
                ids += subwords.opening
                for subtokens in piece:
                    firsts.append(len(ids))
                    ids += subtokens
                ids += subwords.closing
                lengths.append(len(ids) - start)
        is_first = np.zeros(len(ids), bool)
        is_first[firsts] = True
        hints = np.zeros((len(targets), 0)) if hints is None else hints
        return cls(
            np.array(ids, np.int32), is_first, np.array(lengths), as_bytes(targets), hints.astype(np.int16)
        )

    @classmethod
    def load(cls, *paths: Path) -> "Encoded":
        parts = [np.load(path) for path in paths]
        return cls(*(np.concatenate([part[one.name] for part in parts]) for one in fields(cls)))

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            np.savez(draft, **{one.name: getattr(self, one.name) for one in fields(self)})

    def groups(self, subtokens: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Windows of like length, in a random order."""
        order = np.lexsort((rng.random(len(self.lengths)), self.lengths))
        groups = np.split(order, np.flatnonzero(np.diff(np.cumsum(self.lengths[order]) // subtokens)) + 1)
        return [groups[at] for at in rng.permutation(len(groups))]

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each window starts, and each subtoken's word."""
        return np.cumsum(self.lengths) - self.lengths, np.cumsum(self.is_first) - 1

    def step(self, windows: np.ndarray, rng: np.random.Generator | None = None) -> Step:
        """With `rng` it is for training, and some hints are hidden."""
        (starts, words), lengths = self._places, self.lengths[windows]
        mask = np.arange(lengths.max()) < lengths[:, None]
        places = starts[windows, None] + np.arange(lengths.max()) * mask
        is_first = self.is_first[places] & mask
        picks, rows = np.flatnonzero(is_first), words[places[is_first]]
        hints = self.hints[rows].astype(np.int32)
        if rng:
            hints *= rng.random(hints.shape) > HINT_DROPOUT
        batch = Batch(self.ids[places] * mask, lengths.astype(np.int32), picks, rows, picks, rows)
        targets = self.targets[rows].astype(np.float32) / 255
        return Step([batch], is_first.sum(axis=1).tolist(), hints if hints.size else None, targets)

    def steps(self, subtokens: int) -> Iterator[Step]:
        return map(self.step, self.groups(subtokens, np.random.default_rng(0)))


def as_bytes(chances: np.ndarray) -> np.ndarray:
    return np.rint(255 * np.where(chances < NEGLIGIBLE, 0, chances)).astype(np.uint8)
