"""Named-entity recognition for text with typos and OCR errors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gritner.document import Document, Entity
from gritner.errors import GritnerError

if TYPE_CHECKING:
    from gritner.api.tagging import load, tag

__all__ = ["Document", "Entity", "GritnerError", "load", "tag"]

# Each function's module is imported on first use, so that `import gritner` stays instant.
_MODULE_OF = {"load": "tagging", "tag": "tagging"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gritner' has no attribute {name!r}")
    return getattr(import_module(f"gritner.api.{_MODULE_OF[name]}"), name)
