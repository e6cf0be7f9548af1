"""A model's accuracy on the checked sentences that were held back from it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gritner.document import Span, spans_from_tags
from gritner.metrics.bootstrap import cautious_interval
from gritner.metrics.scores import tally
from gritner.model.manifest import Estimate
from gritner.training.run import Held

Spans = Sequence[Sequence[Span]]  # For each sentence.


def estimate_of(held: list[Held], found: Spans, is_before_closing: bool) -> Estimate | None:
    """None if neither side has a name, since F1 then says nothing."""
    true = [one.sentence.spans for one in held]
    if not any(true) and not any(found):
        return None
    paired = [(one.sentence.spans, spans_from_tags(one.given)) for one in held if one.given is not None]
    return Estimate(
        **scores_by_type(true, found),
        sentences=len(held),
        is_before_closing=is_before_closing,
        given=scores_by_type(*zip(*paired, strict=True)) if any(given for _, given in paired) else None,
    )


def scores_by_type(true: Spans, found: Spans) -> dict[str, Any]:
    labels = sorted({span.label for spans in (*true, *found) for span in spans})
    return _scores(true, found, labels) | {"types": {one: _scores(true, found, [one]) for one in labels}}


def _scores(true: Spans, found: Spans, labels: list[str]) -> dict[str, Any]:
    sides = ([{span for span in spans if span.label in labels} for spans in side] for side in (true, found))
    counts = np.array([[len(gold), len(own), len(gold & own)] for gold, own in zip(*sides, strict=True)])
    scores, (low, high) = tally(*counts.sum(axis=0).tolist()), cautious_interval(counts)
    figures = {"f1": scores["f1"], "low": low, "high": high}
    return {key: round(figure, 2) for key, figure in figures.items()} | {"entities": scores["gold"]}
