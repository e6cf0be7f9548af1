"""Passages as the networks read them: repaired, with their hints, in arrays."""

import multiprocessing
from collections.abc import Callable
from pathlib import Path

import numpy as np
from encoded import TAGS, Encoded
from mixture import Parts, Passage

from gritner.model.manifest import ModelManifest
from gritner.model.masked import LANGUAGE_MODEL
from gritner.model.source import find_encoder
from gritner.model.subwords import Subwords
from gritner.parallel import usable_cores
from gritner.recognition.hints import HintFeatures
from gritner.steps import Stretch
from gritner.training.examples import with_words
from gritner.training.languages import repair_of

_parts: dict[Path, Callable[[], list[Passage]]] = {}  # Forked workers inherit these, which cannot be pickled.


def _encode_part(path: Path) -> Path:
    passages, repair = _parts[path](), repair_of(path, ModelManifest(True, "", True, False, {}))
    stretches = [Stretch(own[0].document, [one.tokens for one in own]) for own in passages]
    for stretch in stretches:
        stretch.reading = repair(stretch.document, stretch.sentences)
    targets = np.concatenate([TAGS.word_targets(*pair) for pair in with_words(passages, stretches)])
    texts, subwords = (
        [one for own in stretches for one in own.reading.texts],
        Subwords(find_encoder(LANGUAGE_MODEL)),
    )
    targets /= targets.sum(axis=1, keepdims=True)
    Encoded.of(texts, targets, HintFeatures(None).rows(stretches), subwords).save(path)
    return path


def repaired(parts: Parts, folder: Path) -> Encoded:
    """Each part is saved in the folder, so that a run that was stopped goes on from there."""
    paths = {folder / f"{name}.npz": part for name, part in parts.items()}
    _parts.update(paths)
    with multiprocessing.get_context("fork").Pool(usable_cores()) as pool:
        for path in pool.imap_unordered(_encode_part, [one for one in paths if not one.exists()]):
            print(f"Encoded {path.stem}.", flush=True)
    return Encoded.load(*paths)
