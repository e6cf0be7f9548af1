"""Writing files and folders whole or not at all, versioned folders, and the cache."""

from gritner.storage.cache import build_once, cache_path
from gritner.storage.files import StrPath, replacing, writing_tensors
from gritner.storage.folders import MANIFEST, check_replaceable, files_in
from gritner.storage.signals import stopping_cleanly

__all__ = [
    "MANIFEST",
    "StrPath",
    "build_once",
    "cache_path",
    "check_replaceable",
    "files_in",
    "replacing",
    "stopping_cleanly",
    "writing_tensors",
]
