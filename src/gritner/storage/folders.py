"""Telling the files of a stored folder from those that someone added."""

import json
import re
from collections.abc import Container, Iterable
from pathlib import Path

from gritner.errors import InputError, option
from gritner.storage.files import StrPath

MANIFEST = "gritner.json"
_INCIDENTAL = re.compile(r"\.DS_Store|Thumbs\.db|\.tantivy-\w+\.lock")  # Left by whatever opens a folder.
# What lies below the top of a knowledge base whose manifest does not list its files.
_UNLISTED = re.compile(
    r"""
      bm25/ (meta\.json | \.managed\.json | [0-9a-f]{32}\.\w+)
    | dense/ (index\.faiss | ngrams\.npy)
    | dense/ (config\.json | model\.safetensors | tokenizer(_config)?\.json)
    | lexicon/ (gritner | noise) \.json
    | lexicon/ (
          backoff | block_(length|letters|log_prior) | capitals | foreign_(chance|keys|letter_model) | forms
        | letter_model | log_prior | name_follows | pair_(capitalised|chance|keys) | spelling
        | word_(index|keys)
      ) \.npy
    """,
    re.VERBOSE,
)


def files_in(folder: Path) -> list[str]:
    """At any depth. A manifest that holds this under "files" tells our files from those added later."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    names = (path.relative_to(folder).as_posix() for path in paths if not _INCIDENTAL.fullmatch(path.name))
    return sorted(name for name in names if name != MANIFEST)


def check_replaceable(
    folder: StrPath, kind: str, parts: Container[str], inputs: Iterable[StrPath], overwrite: bool = False
) -> None:
    """A folder is replaced only if it holds just the files of an earlier one, and none of the inputs.

    `parts` are the names at its top. `overwrite` gives up added files, but no folder of another kind.
    """
    path = Path(folder).resolve()
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    try:
        manifest = dict(json.loads((path / MANIFEST).read_bytes()))
    except (ValueError, TypeError):  # A damaged one is to be built again.
        manifest = {"kind": kind}
    except OSError:
        manifest = {}
    if manifest.get("kind") != kind:
        raise InputError(folder, f"this is not a {kind}, so it is not replaced; choose another output")
    listed = manifest.get("files")
    for name in () if overwrite else files_in(path):
        if not (name in listed if isinstance(listed, list) else name in parts or _UNLISTED.fullmatch(name)):
            raise InputError(
                folder,
                f"it also holds {name}, which would be lost; move that, choose another output, "
                f"or give {option('overwrite', True)}",
            )
    if inside := next((one for one in inputs if Path(one).resolve().is_relative_to(path)), None):
        raise InputError(folder, f"it holds the input {inside}, which would be lost; choose another output")
