"""Running a Hugging Face model over passages of any length, on the best engine for it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from gritner.model import onnx_engine
from gritner.model.exported_engine import ExportedEngine
from gritner.model.source import HINT_TABLE, ModelSource
from gritner.model.torch_engine import TorchEngine, has_gpu
from gritner.model.windows import Batch, Window, WindowCutter, batch_windows

SAMPLE = [
    sentence.split()
    for sentence in (
        "On Monday , Marie Curie left Warsaw for Paris , where the French Academy had invited her .",
        "Shares of Siemens and General Motors fell after the United Nations met in Geneva , Switzerland .",
        "a frend of Nelson Mandela tok 12 tablets of aspirin on the way to Cape Twon",
    )
]


class Engine(Protocol):
    batch_subtokens: int

    def run(self, batches: Sequence[Batch]) -> list[np.ndarray]:
        """For each batch, a row for each of its picks."""


class Encoder:
    def __init__(self, source: ModelSource, threads: int, layers: int | None = None) -> None:
        """Its outputs are a classifier's scores or, with `layers`, the states after that many."""
        self.source = source
        self.cutter = WindowCutter(source)
        self._hint_table = source.own_weight(HINT_TABLE)
        sample = [self._hinted(batch, None) for batch in batch_windows(self.cutter.cut(SAMPLE), 1)]
        gpu = bool(source.weight_files()) and has_gpu()
        self.engine: Engine
        if not gpu and onnx_engine.can_run(source):
            self.engine = onnx_engine.OnnxEngine(source, threads, sample, layers)
        elif not gpu and layers is None and source.export:
            self.engine = ExportedEngine(source, source.export, threads, sample[0])
        else:
            self.engine = TorchEngine(source, gpu, layers)

    def outputs(
        self,
        passages: Sequence[Sequence[str]],
        hints: np.ndarray | None = None,
        windows: Sequence[Window] | None = None,
    ) -> np.ndarray:
        """A row for each word. The words of one passage see each other.

        `hints` is [words, kinds], and holds rows of the model's table of hints. `windows` replace
        the cutter's own.
        """
        windows = self.cutter.cut(passages) if windows is None else windows
        batches = [self._hinted(one, hints) for one in batch_windows(windows, self.engine.batch_subtokens)]
        if not batches:
            return np.empty((0, 0), np.float32)
        rows = np.concatenate([batch.rows for batch in batches])
        return np.concatenate(self.engine.run(batches))[np.argsort(rows)]

    def _hinted(self, batch: Batch, hints: np.ndarray | None) -> Batch:
        if self._hint_table is None:
            return batch
        vectors = np.zeros((batch.ids.size, self._hint_table.shape[1]), np.float32)
        if hints is not None:
            vectors[batch.starts] = self._hint_table[hints[batch.shown]].sum(axis=1)
        return batch._replace(hints=vectors)
