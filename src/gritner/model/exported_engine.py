"""Running a classifier's own ONNX export, for an architecture that has no graph of ours."""

from pathlib import Path

import numpy as np
import onnxruntime

from gritner.errors import InputError
from gritner.model.onnx_engine import GraphEngine, open_session
from gritner.model.source import ModelSource
from gritner.model.windows import Batch

_OPERATORS_BYTES = 2**24  # A file lists its operators before its weights.
_TYPES = {"tensor(int32)": np.int32, "tensor(int64)": np.int64}


class ExportedEngine(GraphEngine):
    def __init__(self, source: ModelSource, path: Path, threads: int, sample: Batch) -> None:
        super().__init__(threads)
        self._path = path
        with path.open("rb") as file:
            if b"DynamicQuantize" in file.read(_OPERATORS_BYTES):
                self.batch_subtokens = 1  # Its rounding would depend on the rest of a batch.
        try:
            tags = self._rows(self._all_threads, sample).shape[1]
        except Exception as error:  # ONNX Runtime's kinds share no base but this.
            raise InputError(
                source.name,
                f"its {path.name} does not run as a token classifier ({error}); export it again for "
                "token classification, or remove it",
            ) from error
        if tags != len(source.tags):
            raise InputError(
                source.name,
                f"its {path.name} scores {tags} tags, and its config.json names {len(source.tags)}",
            )

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        return open_session(self._path, threads, is_fused=False)

    def _rows(self, session: onnxruntime.InferenceSession, batch: Batch) -> np.ndarray:
        given = {"input_ids": batch.ids, "attention_mask": batch.mask, "token_type_ids": 0 * batch.ids}
        inputs = {one.name: given[one.name].astype(_TYPES[one.type]) for one in session.get_inputs()}
        scores = session.run(None, inputs)[0]
        return scores.reshape(batch.ids.size, -1)[batch.picks].astype(np.float32)
