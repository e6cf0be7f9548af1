"""Reading and writing files. Each format has one module, and `registry` lists them."""

from typing import TYPE_CHECKING, Any

from gritner.formats.options import Inputs
from gritner.formats.streams import open_binary, open_text

if TYPE_CHECKING:
    from gritner.formats.reading import read

__all__ = ["Inputs", "open_binary", "open_text", "read"]


def __getattr__(name: str) -> Any:
    """The readers are slow to import, and `options` is wanted without them."""
    if name != "read":
        raise AttributeError(name)
    from gritner.formats.reading import read

    return read
