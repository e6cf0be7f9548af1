"""Finding a Hugging Face token classifier, by name or folder, and reading its settings."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from gritner.document import split_tag
from gritner.errors import GritnerError, InputError, option
from gritner.model.manifest import ModelManifest
from gritner.progress import log
from gritner.settings import DEFAULT_MODEL, TagSettings
from gritner.storage import MANIFEST, StrPath, cache_path, replacing

# The folder of a model that gritner trained: a token classifier's files, a manifest, and these.
WEIGHTS, LEXICON, GAZETTEER, SENTENCES = "model.safetensors", "lexicon", "names.safetensors", "sentences"
TRANSITIONS, HINT_TABLE, HINT_PROJECTION = "gritner.transitions", "gritner.hints", "gritner.hint_projection"
NEEDS_MANIFEST = "trained_by_gritner"  # A key of config.json, so that a lost manifest is noticed.
# In place of weights and tokenizer, a folder may have a difference from the hub model that this key names.
DIFFERENCE, BASE = "difference.safetensors", "gritner_base"
PACKAGED = Path(__file__).parents[1] / "models"  # Each folder in it is a model of that name.

NEWS_MODEL = "dslim/bert-base-NER"
_GLINER_SETTINGS = "gliner_config.json"
_SETTINGS = ["config.json", _GLINER_SETTINGS, "tokenizer*", "special_tokens_map.json", "added_tokens.json"]
_VOCABULARIES = ["vocab.*", "merges.txt", "*.model"]
_EXPORTS = ("model.onnx", "onnx/model.onnx")  # A model's own graph, which may have its weights beside it.
GRAPH_FAMILIES = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert"}  # We write these graphs.
_WEIGHT_FILES = (WEIGHTS, "pytorch_model.bin")  # In order of preference. Either may come in shards.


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
        files = sorted(path for pattern in _SETTINGS for path in self.folder.glob(pattern))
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
        return _weight_files(self.whole_folder)

    def all_weight_files(self) -> list[Path]:
        others = [self.folder / DIFFERENCE] if self.base else filter(None, [self.export])
        return [*self.weight_files(), *others]

    @property
    def export(self) -> Path | None:
        """The classifier as its maker exported it to ONNX. That would lack what our own models add."""
        return None if self.manifest else _export(self.folder)

    def difference(self) -> dict[str, np.ndarray]:
        """See `model/difference.py`."""
        if not self.base:
            return {}
        with self._own_tensors() as tensors:
            return {name: tensors.get_tensor(name).astype(np.float32) for name in tensors.keys()}  # noqa: SIM118

    def tokenizer_files(self) -> list[Path]:
        return [path for pattern in _SETTINGS[2:] + _VOCABULARIES for path in self.whole_folder.glob(pattern)]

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


def _weight_files(folder: Path) -> list[Path]:
    """Those that transformers would read, if all are there. Other files of weights may lie beside them."""
    for name in _WEIGHT_FILES:
        shards = read_settings(folder / f"{name}.index.json").get("weight_map", {}).values()
        for files in ([folder / name], sorted({folder / shard for shard in shards})):
            if files and all(file.is_file() for file in files):
                return files
    return []


def _export(folder: Path) -> Path | None:
    return next((folder / name for name in _EXPORTS if (folder / name).is_file()), None)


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
    return _opened(name, PACKAGED / name if is_packaged(name) else _fetched(name), is_gliner)


def public_name(model: StrPath) -> str:
    """For a model card or a server's callers, who should not learn where a folder lies."""
    return Path(model).resolve().name if Path(model).exists() else os.fspath(model)


def is_packaged(name: str) -> bool:
    return name in {folder.name for folder in PACKAGED.glob("*/")}


def _opened(name: str, folder: Path, is_gliner: bool = False) -> ModelSource:
    manifest = ModelManifest.load(folder) if (folder / MANIFEST).exists() else None
    if is_gliner and not (folder / _GLINER_SETTINGS).exists():
        raise InputError(name, f"this is no GLiNER model, so {option('types')} cannot choose its types")
    if not is_gliner and (folder / _GLINER_SETTINGS).exists():
        raise InputError(name, f"this is a GLiNER model, which only tags, and needs {option('types')}")
    config = read_settings(folder / (_GLINER_SETTINGS if is_gliner else "config.json"))
    if not config:
        raise InputError(name, "this is not a model folder: there is no config.json in it")
    if config.get(NEEDS_MANIFEST) and not manifest:
        raise InputError(name, f"its {MANIFEST} is missing; copy the model's whole folder again")
    base = None
    if pinned := config.get(BASE):
        whole = _fetched(str(pinned))
        base = ModelSource(str(pinned), whole, read_settings(whole / "config.json"), None)
    return ModelSource(name, folder, config, manifest, base)


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(path, f"the file is damaged ({error}); fetch the model again") from error


def _fetched(name: str) -> Path:
    """A hub model's folder. Once it is whole we note its files, so later runs need no network or client."""
    note = cache_path("hub", name).with_suffix(".json")
    noted = read_settings(note)
    if noted and all((Path(noted["folder"]) / file).exists() for file in noted["files"]):
        return Path(noted["folder"])
    folder = _download(name)
    files = [str(path.relative_to(folder)) for path in (*folder.iterdir(), *folder.glob("onnx/*"))]
    with replacing(note) as draft:
        draft.write_text(json.dumps({"folder": str(folder), "files": files}), "utf-8")
    return folder


def _looks_whole(folder: Path) -> bool:
    if (folder / DIFFERENCE).exists():
        return (folder / "config.json").exists()
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in ["tokenizer.json", *_VOCABULARIES])
    has_settings = all((folder / name).exists() for name in ("config.json", "tokenizer_config.json"))
    return has_vocabulary and has_settings and bool(_weight_files(folder) or _export(folder))


def _download(name: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    patterns = [*_SETTINGS, *_VOCABULARIES, MANIFEST, DIFFERENCE, GAZETTEER, f"{LEXICON}/*", f"{SENTENCES}/*"]
    repository, _, revision = name.partition("@")
    fetch = partial(snapshot_download, repository, revision=revision or None)
    log.info(f"Fetching the model {repository}.")
    try:
        for weights in map(Path, _WEIGHT_FILES):
            wanted = [*patterns, f"{weights}*", f"{weights.stem}-*-of-*{weights.suffix}"]
            folder = Path(fetch(allow_patterns=wanted))
            if _weight_files(folder):
                break
        family = read_settings(folder / "config.json").get("model_type")
        if not (family in GRAPH_FAMILIES and _weight_files(folder)):
            wanted += [f"{name}*" for name in _EXPORTS]
            fetch(allow_patterns=wanted)
        if not _looks_whole(folder):  # Offline, the client hands over whatever it has. A dry run then fails.
            fetch(allow_patterns=wanted, dry_run=True)
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        raise GritnerError(
            f"There is no folder named {name}, and huggingface.co has no model of that name for you. "
            "Check the spelling, or set HF_TOKEN if the model is private."
        ) from error
    except OSError as error:
        raise GritnerError(
            f"The model {name} is not whole on this machine, and huggingface.co did not supply it. "
            "Check the name and the network, or give the folder of a model."
        ) from error
    return folder
