"""Scoring predicted entities against gold ones."""

from collections.abc import Sequence

from gritner.api.files import LabelledInputs, documents_in
from gritner.metrics.scores import LabelMap, Scores, score_documents
from gritner.progress import log


def score(
    gold: LabelledInputs,
    pred: LabelledInputs,
    *,
    label_map: LabelMap | None = None,
    from_: str | None = None,
    label_list: Sequence[str] | None = None,
) -> Scores:
    """A dictionary of `precision`, `recall`, `f1` and `token_f1` in percent, counts, and the same by `types`.

    Each side is a path or documents. `label_map` renames types on both sides; None drops a type.
    """
    sides = documents_in(gold, from_, label_list), documents_in(pred, from_, label_list)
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
