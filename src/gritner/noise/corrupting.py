"""Choosing the kind of noise."""

import random
from collections.abc import Iterable, Iterator

from gritner.document import Document
from gritner.errors import check_choice
from gritner.formats.notes import Notes
from gritner.noise.labels import KINDS, with_wrong_labels
from gritner.noise.typos import with_typos
from gritner.settings import NoiseSettings, as_tuple


def corrupted(
    documents: Iterable[Document], noise: NoiseSettings, language: str, notes: Notes
) -> Iterator[Document]:
    if noise.ocr is not None:
        from gritner.noise.relabelling import through_ocr

        return through_ocr(documents, noise.ocr, noise.seed, language, noise.workers, notes)
    rng = random.Random(noise.seed)
    if noise.labels is not None:
        check_choice("labels", noise.labels, KINDS)
        return with_wrong_labels(documents, noise.labels, noise.level or 0, as_tuple(noise.flip), rng, notes)
    return (with_typos(document, noise.typos or 0, rng) for document in documents)
