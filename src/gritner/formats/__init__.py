"""Reading and writing files. Each format has one module, and `registry` lists them."""

from gritner.formats.reading import Inputs, read
from gritner.formats.streams import open_binary, open_text

__all__ = ["Inputs", "open_binary", "open_text", "read"]
