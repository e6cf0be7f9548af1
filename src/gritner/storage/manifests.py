"""Versioned folders: a knowledge base or a model, with the manifest that says what it is."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Any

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


def write_manifest(folder: Path, kind: str, version: int, fields: Mapping[str, Any]) -> None:
    manifest = {"kind": kind, "format": version, **fields}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def read_manifest(folder: StrPath, kind: str, version: int) -> dict[str, Any]:
    """The manifest of a folder of this kind, whose format is no newer than `version`."""
    try:
        manifest: dict[str, Any] = json.loads((Path(folder) / MANIFEST).read_bytes())
        found_kind, is_newer = manifest["kind"], manifest["format"] > version
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(folder, f"this is not a {kind}: there is no {MANIFEST} in it") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(folder, f"its {MANIFEST} is damaged; build the {kind} again") from error
    if found_kind != kind:
        raise InputError(folder, f"this is a {found_kind}, not a {kind}")
    if is_newer:
        raise InputError(folder, f"this {kind} has format {manifest['format']}; upgrade gritner to open it")
    return manifest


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
