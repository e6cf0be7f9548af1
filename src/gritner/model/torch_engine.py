"""Running a model through transformers: on a GPU, or when its architecture has no graph of ours."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

from gritner.errors import InputError, require
from gritner.model.difference import changed
from gritner.model.source import HINT_PROJECTION, ModelSource
from gritner.model.windows import Batch


def has_gpu() -> bool:
    """Looks for the driver first, since importing torch takes seconds."""
    if not (shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers")):
        return False
    return bool(require("torch", "torch").cuda.is_available())


def load_classifier(source: ModelSource, **settings: Any) -> Any:
    """`settings` override those of config.json. An encoder gets a new head."""
    torch = require("torch", "torch")
    transformers = require("transformers", "torch")
    transformers.logging.disable_progress_bar()
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # It would list the new head, and our own weights.
    try:
        config = transformers.AutoConfig.from_pretrained(source.folder, trust_remote_code=False, **settings)
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            source.whole_folder,
            config=config,
            dtype="float32",  # Half precision would let the shape of a batch change a close decision.
            trust_remote_code=False,
            ignore_mismatched_sizes=source.base is not None,  # The difference has the head.
        )
        difference = source.difference()
        for name, weight in model.state_dict().items() if difference else ():
            weight.copy_(torch.from_numpy(changed(name, weight.numpy, difference)))
        return model
    except Exception as error:  # Its loaders raise their own kinds.
        raise InputError(source.name, f"the model cannot be loaded ({error})") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def layers_of(model: Any) -> Sequence[Any]:
    """Its transformer layers, or none if it shares one among all depths, as ALBERT does."""
    lists = (one for one in model.modules() if type(one).__name__ == "ModuleList")
    return next((one for one in lists if len(one) == model.config.num_hidden_layers), ())


@contextmanager
def changed_input(model: Any, layer: int | None, change: Callable[[Any], Any]) -> Iterator[None]:
    """Within this, the states [windows, length, width] that enter a layer pass through `change`."""
    if layer is None:
        yield
        return
    with layers_of(model)[layer].register_forward_pre_hook(lambda _, given: (change(given[0]), *given[1:])):
        yield


class TorchEngine:
    def __init__(self, source: ModelSource, gpu: bool, layers: int | None = None) -> None:
        self._torch = require("torch", "torch")
        self._device = "cuda" if gpu else "cpu"
        self.batch_subtokens = 16384 if gpu else 1024
        self._model = load_classifier(source).to(self._device).eval()
        self._layers, self._hint_layer = layers, source.hint_layer
        self._projection = source.own_weight(HINT_PROJECTION)

    def run(self, batches: Sequence[Batch]) -> list[np.ndarray]:
        with self._torch.inference_mode():
            return [self._outputs(batch) for batch in batches]

    def _outputs(self, batch: Batch) -> np.ndarray:
        def tensor(array: Any) -> Any:
            return self._torch.from_numpy(array).to(self._device)

        def hinted(states: Any) -> Any:
            return states + (tensor(batch.hints) @ tensor(self._projection)).view_as(states)

        with changed_input(self._model, self._hint_layer, hinted):
            output = self._model(
                input_ids=tensor(batch.ids).long(),
                attention_mask=tensor(batch.mask).long(),
                output_hidden_states=self._layers is not None,
            )
        result = output.logits if self._layers is None else output.hidden_states[self._layers]
        return result.flatten(0, 1).cpu().numpy()[batch.picks]
