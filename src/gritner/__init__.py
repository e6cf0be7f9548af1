"""Named-entity recognition for text with typos and OCR errors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gritner import repair
from gritner.document import Document, Entity
from gritner.errors import GritnerError

if TYPE_CHECKING:
    from gritner.api.files import convert as convert
    from gritner.api.files import read as read
    from gritner.api.files import write as write
    from gritner.api.knowledge import index as index
    from gritner.api.knowledge import open_retriever as open_retriever
    from gritner.api.knowledge import search as search
    from gritner.api.noise import corrupt as corrupt
    from gritner.api.noise import describe as describe
    from gritner.api.scoring import score as score
    from gritner.api.tagging import load as load
    from gritner.api.tagging import tag as tag

# Each function's module is imported on first use, so that `import gritner` stays instant.
_MODULE_OF = {
    "convert": "files",
    "corrupt": "noise",
    "describe": "noise",
    "index": "knowledge",
    "load": "tagging",
    "open_retriever": "knowledge",
    "read": "files",
    "score": "scoring",
    "search": "knowledge",
    "tag": "tagging",
    "write": "files",
}
__all__ = ["Document", "Entity", "GritnerError", "repair", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gritner' has no attribute {name!r}")
    return getattr(import_module(f"gritner.api.{_MODULE_OF[name]}"), name)
