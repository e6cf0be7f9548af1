"""Scoring predicted entities against gold ones."""

import os
from collections.abc import Iterable, Sequence

from gritner.document import Document
from gritner.formats import read
from gritner.metrics.scores import LabelMap, Scores, score_documents
from gritner.progress import log
from gritner.storage import StrPath

Labelled = StrPath | Document | Iterable[Document]


def documents_of(
    side: Labelled, from_: str | None = None, label_list: Sequence[str] | None = None
) -> Iterable[Document]:
    if isinstance(side, str | os.PathLike):
        return read(side, from_=from_, label_list=label_list)
    return [side] if isinstance(side, Document) else side


def score(
    gold: Labelled,
    pred: Labelled,
    *,
    label_map: LabelMap | None = None,
    from_: str | None = None,
    label_list: Sequence[str] | None = None,
) -> Scores:
    """A dictionary of `precision`, `recall`, `f1` and `token_f1` in percent, counts, and the same by `types`.

    Each side is a path or documents. `label_map` renames types on both sides; None drops a type.
    """
    sides = documents_of(gold, from_, label_list), documents_of(pred, from_, label_list)
    scores = score_documents(*sides, label_map)
    gold_types = [label for label, row in scores["types"].items() if row["gold"]]
    predicted_types = [label for label, row in scores["types"].items() if row["predicted"]]
    if not gold_types:
        log.warning("The gold has no entities, so every score is 0.")
    elif predicted_types and set(gold_types).isdisjoint(predicted_types):
        log.warning(
            "The gold has the types %s and the prediction %s. Pair them with --label-map OLD=NEW.",
            gold_types,
            predicted_types,
        )
    return scores
