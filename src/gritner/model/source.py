"""Finding a Hugging Face token classifier, by name or folder, and reading its settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from gritner.document import split_tag
from gritner.errors import GritnerError, InputError, option
from gritner.model.files import (
    DIFFERENCE,
    GLINER_SETTINGS,
    SETTINGS,
    TOKENIZER_SETTINGS,
    VOCABULARIES,
    WEIGHTS,
    export_in,
    read_settings,
    weight_files_in,
)
from gritner.model.hub import fetched
from gritner.model.manifest import ModelManifest
from gritner.settings import DEFAULT_MODEL, TagSettings
from gritner.storage import MANIFEST, StrPath

TRANSITIONS, HINT_TABLE, HINT_PROJECTION = "gritner.transitions", "gritner.hints", "gritner.hint_projection"
NEEDS_MANIFEST = "trained_by_gritner"  # A key of config.json, so that a lost manifest is noticed.
BASE = "gritner_base"  # Another. It names the hub model that a folder's difference is from.
PACKAGED = Path(__file__).parents[1] / "models"  # Each folder in it is a model of that name.
NEWS_MODEL = "dslim/bert-base-NER"


@dataclass(frozen=True)
class ModelSource:
    name: str
    folder: Path
    config: dict[str, Any]
    manifest: ModelManifest | None  # If gritner trained the model.
    base: "ModelSource | None" = None  # If the folder has only a difference.

    @property
    def layers(self) -> int:
        return int(self.config.get("num_hidden_layers") or self.config.get("n_layers") or 0)

    @property
    def width(self) -> int:
        return int(self.config.get("hidden_size") or self.config.get("dim") or 768)

    @property
    def tags(self) -> list[str]:
        by_index = self.config["id2label"]
        return [by_index[index] for index in sorted(by_index, key=int)]

    @property
    def max_subtokens(self) -> int:
        return int(self.config.get("max_position_embeddings", 512)) - 2  # RoBERTa reserves two positions.

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Changes whenever the model's settings or weights do."""
        files = sorted(path for pattern in SETTINGS for path in self.folder.glob(pattern))
        files += self.all_weight_files()
        return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]

    @property
    def whole_folder(self) -> Path:
        """The one that has the tokenizer and all the encoder's weights, before any difference."""
        return (self.base or self).folder

    @property
    def pinned_name(self) -> str | None:
        """The hub model and revision in `whole_folder`. Another folder may change, and has no such name."""
        if self.base:
            return self.base.name
        is_fetched = not Path(self.name).exists()
        return f"{self.name.partition('@')[0]}@{self.folder.name}" if is_fetched else None

    def weight_files(self) -> list[Path]:
        return weight_files_in(self.whole_folder)

    def all_weight_files(self) -> list[Path]:
        others = [self.folder / DIFFERENCE] if self.base else filter(None, [self.export])
        return [*self.weight_files(), *others]

    @property
    def export(self) -> Path | None:
        """The classifier as its maker exported it to ONNX. That would lack what our own models add."""
        return None if self.manifest else export_in(self.folder)

    def difference(self) -> dict[str, np.ndarray]:
        """See `model/difference.py`."""
        if not self.base:
            return {}
        with self._own_tensors() as tensors:
            return {name: tensors.get_tensor(name).astype(np.float32) for name in tensors.keys()}  # noqa: SIM118

    def tokenizer_files(self) -> list[Path]:
        return [
            path for pattern in TOKENIZER_SETTINGS + VOCABULARIES for path in self.whole_folder.glob(pattern)
        ]

    def own_weight(self, name: str) -> np.ndarray | None:
        """What gritner keeps beside a classifier's weights: the CRF's transitions, or the hints' vectors."""
        if not self.manifest or (name != TRANSITIONS and self.hint_layer is None):
            return None
        with self._own_tensors() as tensors:
            return tensors.get_tensor(name).astype(np.float32, copy=False)

    @contextmanager
    def _own_tensors(self) -> Iterator[Any]:
        try:
            with safe_open(self.folder / (DIFFERENCE if self.base else WEIGHTS), "numpy") as tensors:
                yield tensors
        except (SafetensorError, FileNotFoundError) as error:
            raise InputError(self.name, f"its weights are damaged or incomplete ({error})") from error

    @property
    def hint_layer(self) -> int | None:
        """The layer whose input the hints are added to, if the model takes any."""
        return self.manifest.hint_layer if self.manifest else None

    @property
    def languages(self) -> list[str]:
        """Those that it is known to handle well. Of most models we know none."""
        return (self.manifest and self.manifest.languages) or (["en"] if self.is_news_model else [])

    @property
    def is_news_model(self) -> bool:
        """Whether it is the one model from elsewhere whose confidence we have calibrated."""
        return self.name.partition("@")[0] == NEWS_MODEL

    @property
    def is_for_repaired_text(self) -> bool:
        return self.manifest is None or self.manifest.repair


def find_model(model: StrPath | None) -> ModelSource:
    source = _find(model) if model else _opened(DEFAULT_MODEL, PACKAGED / DEFAULT_MODEL)
    architectures = source.config.get("architectures") or ["ForTokenClassification"]
    if "id2label" not in source.config or not architectures[0].endswith("ForTokenClassification"):
        raise InputError(
            source.name, f"this model is not a token classifier; choose one such as {NEWS_MODEL}"
        )
    if not any(split_tag(tag)[0] == "O" for tag in source.tags):
        raise InputError(
            source.name,
            f"its tags ({', '.join(source.tags[:5])}) do not say which words are outside any entity; "
            "name them O, B-PER, I-PER and so on under id2label in its config.json",
        )
    return source if source.export else _with_weights(source)


def find_tagger(settings: TagSettings) -> ModelSource:
    """As `find_model`, or a GLiNER model if types are named."""
    if not settings.types:
        return find_model(settings.model)
    if not settings.model:
        raise GritnerError(f"{option('types')} needs a GLiNER model, given as {option('model')}.")
    return _with_weights(_find(settings.model, is_gliner=True))


def find_encoder(model: StrPath) -> ModelSource:
    """As `find_model`, but it need not have been trained to classify."""
    return _with_weights(_find(model))


def _with_weights(source: ModelSource) -> ModelSource:
    files = source.all_weight_files()
    if not (source.weight_files() and files[-1].exists()):
        if source.manifest and not source.manifest.is_finished:
            raise InputError(source.name, "training stopped before its first checkpoint; run it again")
        missing = DIFFERENCE if source.base else WEIGHTS
        raise InputError(source.name, f"the model has no weights: {missing} is missing")
    return source


def _find(model: StrPath, is_gliner: bool = False) -> ModelSource:
    name = os.fspath(model)
    if Path(name).exists():
        return _opened(name, Path(name).resolve(), is_gliner)
    return _opened(name, PACKAGED / name if _is_packaged(name) else fetched(name), is_gliner)


def public_name(model: StrPath) -> str:
    """For a model card or a server's callers, who should not learn where a folder lies."""
    return Path(model).resolve().name if Path(model).exists() else os.fspath(model)


def _is_packaged(name: str) -> bool:
    return name in {folder.name for folder in PACKAGED.glob("*/")}


def _opened(name: str, folder: Path, is_gliner: bool = False) -> ModelSource:
    manifest = ModelManifest.load(folder) if (folder / MANIFEST).exists() else None
    if is_gliner and not (folder / GLINER_SETTINGS).exists():
        raise InputError(name, f"this is no GLiNER model, so {option('types')} cannot choose its types")
    if not is_gliner and (folder / GLINER_SETTINGS).exists():
        raise InputError(name, f"this is a GLiNER model, which only tags, and needs {option('types')}")
    config = read_settings(folder / (GLINER_SETTINGS if is_gliner else "config.json"))
    if not config:
        raise InputError(name, "this is not a model folder: there is no config.json in it")
    if config.get(NEEDS_MANIFEST) and not manifest:
        raise InputError(name, f"its {MANIFEST} is missing; copy the model's whole folder again")
    base = None
    if pinned := config.get(BASE):
        whole = fetched(str(pinned))
        base = ModelSource(str(pinned), whole, read_settings(whole / "config.json"), None)
    return ModelSource(name, folder, config, manifest, base)
