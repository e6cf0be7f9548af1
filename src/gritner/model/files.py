"""What lies in a model's folder."""

import json
from pathlib import Path
from typing import Any

from gritner.errors import InputError

# The folder of a model that gritner trained: a token classifier's files, a manifest, and these.
WEIGHTS, LEXICON, GAZETTEER, SENTENCES = "model.safetensors", "lexicon", "names.safetensors", "sentences"
DIFFERENCE = "difference.safetensors"  # It may stand in place of the weights and the tokenizer.

GLINER_SETTINGS = "gliner_config.json"
TOKENIZER_SETTINGS = ["tokenizer*", "special_tokens_map.json", "added_tokens.json"]
SETTINGS = ["config.json", GLINER_SETTINGS, *TOKENIZER_SETTINGS]
VOCABULARIES = ["vocab.*", "merges.txt", "*.model"]
WEIGHT_FILES = (WEIGHTS, "pytorch_model.bin")  # In order of preference. Either may come in shards.
EXPORTS = ("model.onnx", "onnx/model.onnx")  # A model's own graph, which may have its weights beside it.
GRAPH_FAMILIES = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert"}  # These need no export.


def weight_files_in(folder: Path) -> list[Path]:
    """Those that transformers would read, if all are there. Other files of weights may lie beside them."""
    for name in WEIGHT_FILES:
        shards = read_settings(folder / f"{name}.index.json").get("weight_map", {}).values()
        for files in ([folder / name], sorted({folder / shard for shard in shards})):
            if files and all(file.is_file() for file in files):
                return files
    return []


def export_in(folder: Path) -> Path | None:
    return next((folder / name for name in EXPORTS if (folder / name).is_file()), None)


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(path, f"the file is damaged ({error}); fetch the model again") from error
