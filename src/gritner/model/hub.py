"""Fetching a model from Hugging Face."""

import json
from functools import partial
from pathlib import Path

from gritner.errors import GritnerError
from gritner.model.files import (
    DIFFERENCE,
    EXPORTS,
    GAZETTEER,
    GRAPH_FAMILIES,
    LEXICON,
    SENTENCES,
    SETTINGS,
    VOCABULARIES,
    WEIGHT_FILES,
    export_in,
    read_settings,
    weight_files_in,
)
from gritner.progress import log
from gritner.storage import MANIFEST, cache_path, replacing


def fetched(name: str) -> Path:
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
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in ["tokenizer.json", *VOCABULARIES])
    has_settings = all((folder / name).exists() for name in ("config.json", "tokenizer_config.json"))
    return has_vocabulary and has_settings and bool(weight_files_in(folder) or export_in(folder))


def _download(name: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    patterns = [*SETTINGS, *VOCABULARIES, MANIFEST, DIFFERENCE, GAZETTEER, f"{LEXICON}/*", f"{SENTENCES}/*"]
    repository, _, revision = name.partition("@")
    fetch = partial(snapshot_download, repository, revision=revision or None)
    log.info(f"Fetching the model {repository}.")
    try:
        for weights in map(Path, WEIGHT_FILES):
            wanted = [*patterns, f"{weights}*", f"{weights.stem}-*-of-*{weights.suffix}"]
            folder = Path(fetch(allow_patterns=wanted))
            if weight_files_in(folder):
                break
        family = read_settings(folder / "config.json").get("model_type")
        if not (family in GRAPH_FAMILIES and weight_files_in(folder)):
            wanted += [f"{name}*" for name in EXPORTS]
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
