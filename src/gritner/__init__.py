"""Named-entity recognition for text with typos and OCR errors."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gritner import repair
from gritner.document import Document, Entity
from gritner.errors import GritnerError

if TYPE_CHECKING:
    from gritner.api.auditing import audit as audit
    from gritner.api.auditing import label as label
    from gritner.api.checking import merge as merge
    from gritner.api.checking import noise_matrix as noise_matrix
    from gritner.api.checking import sample as sample
    from gritner.api.files import convert as convert
    from gritner.api.files import read as read
    from gritner.api.files import write as write
    from gritner.api.hardening import harden as harden
    from gritner.api.knowledge import index as index
    from gritner.api.knowledge import open_retriever as open_retriever
    from gritner.api.knowledge import search as search
    from gritner.api.noise import corrupt as corrupt
    from gritner.api.noise import describe as describe
    from gritner.api.scoring import score as score
    from gritner.api.serving import serve as serve
    from gritner.api.serving import tag_dataset as tag_dataset
    from gritner.api.serving import tag_shards as tag_shards
    from gritner.api.studying import compare as compare
    from gritner.api.studying import probe as probe
    from gritner.api.tagging import load as load
    from gritner.api.tagging import tag as tag
    from gritner.api.training import train as train

# ONNX Runtime reads this once, as it starts. Worker processes inherit it, and import gritner too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Each function's module is imported on first use, so that `import gritner` stays instant.
_MODULE_OF = {
    "audit": "auditing",
    "compare": "studying",
    "convert": "files",
    "corrupt": "noise",
    "describe": "noise",
    "harden": "hardening",
    "index": "knowledge",
    "label": "auditing",
    "load": "tagging",
    "merge": "checking",
    "noise_matrix": "checking",
    "open_retriever": "knowledge",
    "probe": "studying",
    "read": "files",
    "sample": "checking",
    "score": "scoring",
    "search": "knowledge",
    "serve": "serving",
    "tag": "tagging",
    "tag_dataset": "serving",
    "tag_shards": "serving",
    "train": "training",
    "write": "files",
}
__all__ = ["Document", "Entity", "GritnerError", "repair", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gritner' has no attribute {name!r}")
    return getattr(import_module(f"gritner.api.{_MODULE_OF[name]}"), name)
