"""Finding a Hugging Face token classifier, by name or folder, and reading its settings."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gritner.errors import GritnerError, InputError
from gritner.progress import log
from gritner.storage import StrPath, cache_path, replacing

DEFAULT_MODEL = "dslim/bert-base-NER"

_SETTINGS = ["config.json", "tokenizer*", "special_tokens_map.json", "added_tokens.json"]
_VOCABULARIES = ["vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ["model*.safetensors*", "pytorch_model*.bin*"]  # In order of preference.


@dataclass(frozen=True)
class ModelSource:
    name: str
    folder: Path
    config: dict[str, Any]

    @property
    def tags(self) -> list[str]:
        by_index = self.config["id2label"]
        return [by_index[index] for index in sorted(by_index, key=int)]

    @property
    def max_subtokens(self) -> int:
        return int(self.config.get("max_position_embeddings", 512)) - 2  # RoBERTa reserves two positions.

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Changes whenever one of the model's files does."""
        files = sorted(path for path in self.folder.iterdir() if path.is_file())
        return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def find_model(model: StrPath) -> ModelSource:
    name = os.fspath(model)
    folder = Path(name).resolve() if Path(name).exists() else _fetched(name)
    config = read_settings(folder / "config.json")
    if not config:
        raise InputError(name, "this is not a model folder: there is no config.json in it")
    architectures = config.get("architectures") or ["ForTokenClassification"]
    if "id2label" not in config or not architectures[0].endswith("ForTokenClassification"):
        raise InputError(name, f"this model is not a token classifier; choose one such as {DEFAULT_MODEL}")
    if not any(any(folder.glob(pattern)) for pattern in _WEIGHTS):
        raise InputError(name, "the model has no weights: model.safetensors is missing")
    return ModelSource(name, folder, config)


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(path, f"the file is damaged ({error}); fetch the model again") from error


def _fetched(name: str) -> Path:
    """A hub model's folder. Once it is whole we note where, so later runs need no network or hub client."""
    note = cache_path("hub", name)
    if note.exists() and ((folder := Path(note.read_text("utf-8"))) / "config.json").exists():
        return folder
    folder = _download(name)
    with replacing(note) as draft:
        draft.write_text(str(folder), "utf-8")
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    log.info(f"Fetching the model {name}.")
    try:
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS, *_VOCABULARIES, weights]))
            if any(folder.glob(weights)):
                break
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        raise GritnerError(
            f"There is no folder named {name}, and huggingface.co has no model of that name for you. "
            "Check the spelling, or set HF_TOKEN if the model is private."
        ) from error
    except OSError as error:
        raise GritnerError(
            f"The model {name} is not on this machine, and huggingface.co did not supply it. "
            "Check the name and the network, or give the folder of a model."
        ) from error
    return folder
