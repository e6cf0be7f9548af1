"""The output folder while a model is trained: where the run stands, and what it takes to go on."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gritner.errors import InputError
from gritner.model.manifest import ModelManifest
from gritner.storage import MANIFEST, StrPath, replacing, writing_tensors

STATE = "training-state.safetensors"


@dataclass
class TrainingState:
    epoch: int = 0
    chunk: int = 0
    step: int = 0  # Within the chunk.
    steps: int = 0
    words: int = 0
    seconds: float = 0.0  # Since the command began, earlier attempts included.
    progress: float = 0.0  # Through the schedule, from 0 to 1.
    checkpoints: int = 0
    dev_words: float = 0.0  # Every checkpoint is scored on the same sentences.
    history: list[dict[str, float]] = field(default_factory=list)
    main_words: int = 0  # Set when the closing stage begins, which counts from zero again.

    @property
    def is_closing(self) -> bool:
        return self.main_words > 0

    def begin_closing(self) -> None:
        self.main_words = self.words
        self.epoch = self.chunk = self.step = self.words = self.checkpoints = self.progress = 0


def check_output(output: StrPath) -> str | None:
    """The key of the unfinished run in the folder, if any. Anything else that is there is refused."""
    folder = Path(output)
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return None
    if not (folder / MANIFEST).is_file():
        raise InputError(output, "this already exists, and is not replaced; choose another output")
    manifest = ModelManifest.load(folder)
    if manifest.is_finished:
        raise InputError(output, "a trained model is already here; delete it, or choose another output")
    return manifest.run


def is_resumable(output: StrPath, run: str) -> bool:
    if (found := check_output(output)) not in (None, run):
        raise InputError(
            output,
            "an unfinished run with other data or options is here; repeat its command to finish it, "
            "delete it, or choose another output",
        )
    return found is not None


def save_state(folder: Path, network: Any, optimizer: Any, state: TrainingState) -> None:
    from safetensors.torch import save_file

    tensors = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            tensors[name] = parameter.detach().contiguous()
            tensors |= {f"{name}/{key}": one.contiguous() for key, one in optimizer.state[parameter].items()}
    with writing_tensors(folder / STATE), replacing(folder / STATE) as draft:
        save_file(tensors, draft, {"state": json.dumps(asdict(state))})


def load_state(folder: Path, network: Any, optimizer: Any) -> TrainingState:
    from safetensors import SafetensorError, safe_open

    if not (folder / STATE).exists():
        return TrainingState()
    parameters = dict(network.named_parameters())
    try:
        with safe_open(folder / STATE, "pt") as tensors:
            for key in tensors.keys():  # noqa: SIM118 (it is no dictionary)
                name, _, moment = key.partition("/")
                values = tensors.get_tensor(key).to(parameters[name].device, copy=True)
                if moment:
                    optimizer.state[parameters[name]][moment] = values
                else:
                    parameters[name].data.copy_(values)
            return TrainingState(**json.loads(tensors.metadata()["state"]))
    except (SafetensorError, KeyError) as error:
        raise InputError(folder / STATE, "the file is damaged; delete it to train from the start") from error
