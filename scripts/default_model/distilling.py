"""From sources to students: train the teacher, have it label all the text, and encode that for them."""

import multiprocessing
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import mixture
import numpy as np
from encoded import TAGS, Encoded
from mixture import Passage, Sets

from gritner.model.manifest import ModelManifest
from gritner.model.masked import LANGUAGE_MODEL
from gritner.model.source import find_encoder
from gritner.model.subwords import Subwords
from gritner.parallel import usable_cores
from gritner.recognition.hints import HintFeatures
from gritner.steps import Stretch
from gritner.training.corpus import Sentence
from gritner.training.examples import with_words
from gritner.training.languages import repair_of

_parts: dict[Path, Callable[[], list[Passage]]] = {}  # Forked workers inherit these, which cannot be pickled.


def as_written(sentences: list[Sentence]) -> Encoded:
    """The teacher reads text without repair."""
    targets = np.concatenate([one.targets for one in sentences])
    return Encoded.of([one.words for one in sentences], targets, None, Subwords(find_encoder(LANGUAGE_MODEL)))


def take_chances(sets: Sets, chances: np.ndarray) -> None:
    """The teacher's, for the words of all the sets in order, replace their evidence."""
    chances, first = chances / chances.sum(axis=1, keepdims=True, dtype=np.float32), 0
    tags = np.array(TAGS.tags, object)[chances.argmax(axis=1)]
    for sentence in chain(*sets.values()):
        rows = slice(first, first := first + len(sentence.tokens))
        sentence.targets, sentence.tags = chances[rows], tags[rows].tolist()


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


def repaired(sets: Sets, work: Path) -> list[Path]:
    """The files of what the students read: with fresh noise, and then as repair reads it."""
    _parts.update(
        {work / "students" / f"{name}.npz": part for name, part in mixture.student_parts(sets, work).items()}
    )
    with multiprocessing.get_context("fork").Pool(usable_cores()) as pool:
        for path in pool.imap_unordered(_encode_part, [one for one in _parts if not one.exists()]):
            print(f"Encoded {path.stem}.", flush=True)
    return list(_parts)
