"""Running a classifier through transformers: on a GPU, or when its architecture has no graph of ours."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from gritner.errors import InputError, require
from gritner.model.source import ModelSource
from gritner.model.windows import Batch


def has_gpu() -> bool:
    """Looks for the driver first, since importing torch takes seconds."""
    if not (shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers")):
        return False
    return bool(require("torch", "torch").cuda.is_available())


class TorchEngine:
    def __init__(self, source: ModelSource, gpu: bool) -> None:
        self._torch = require("torch", "torch")
        classifiers = require("transformers", "torch").AutoModelForTokenClassification
        self._device = "cuda" if gpu else "cpu"
        self.batch_subtokens = 16384 if gpu else 1024
        try:
            # Half precision would let the shape of a batch change a close decision.
            model = classifiers.from_pretrained(source.folder, dtype="float32", trust_remote_code=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(source.name, f"the model cannot be loaded ({error})") from error
        self._model = model.to(self._device).eval()

    def run(self, batches: Sequence[Batch]) -> list[np.ndarray]:
        with self._torch.inference_mode():
            return [self._scores(batch) for batch in batches]

    def _scores(self, batch: Batch) -> np.ndarray:
        mask = np.arange(batch.ids.shape[1]) < batch.lengths[:, None]
        ids, mask = (self._torch.from_numpy(array).long().to(self._device) for array in (batch.ids, mask))
        logits = self._model(input_ids=ids, attention_mask=mask).logits
        return logits.flatten(0, 1).cpu().numpy()[batch.picks]
