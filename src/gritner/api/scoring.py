"""Scoring predicted entities against gold ones, and comparing systems."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.options import Argument, Help, with_settings
from gritner.settings import ScoreSettings, Seed
from gritner.storage import StrPath

if TYPE_CHECKING:
    from gritner.metrics.scores import Scores

Runs = StrPath | Iterable[Any]  # Numbers, paths or documents.


@with_settings
def score(
    gold: Annotated[LabelledInputs, Argument("The true labels.")],
    pred: Annotated[LabelledInputs, Argument("Predicted labels for the same text.")],
    *,
    errors: Annotated[bool, Help("List every error, by kind.")] = False,
    scoring: ScoreSettings,
    reading: ReadOptions,
) -> "Scores":
    """Give precision, recall and F1 in percent, overall and by type.

    The result has `precision`, `recall`, `f1` with its interval from `low` to `high`, `token_f1`, counts,
    the same by `types`, and the number of `errors` of each kind. Each side is a path or documents.
    """
    from gritner.metrics.alignment import aligned
    from gritner.metrics.scores import scores_of, warn_of_unlike_types

    truth, [predicted] = aligned(gold, [pred], scoring, reading)
    scores = scores_of(truth, predicted, scoring.overlap, errors)
    warn_of_unlike_types(scores)
    return scores


@with_settings
def compare(
    runs: Annotated[
        Runs, Argument("Numbers, trained models or files from score --json; or predictions.", "A...")
    ],
    against: Annotated[Runs, Help("The same for the system to beat.", "B...")],
    *,
    gold: Annotated[
        LabelledInputs | None, Help("The true labels, if each side is predictions.", "FILE")
    ] = None,
    metric: Annotated[str, Help("The score to read from each file.")] = "f1",
    alpha: Annotated[float, Help("The level of significance.")] = 0.01,
    threshold: Annotated[float, Help("For epsilon-min. The test's authors use 0.5.")] = 0.2,
    seed: Seed = 0,
    scoring: ScoreSettings,
    reading: ReadOptions,
) -> dict[str, Any]:
    """Test whether one system is better than another.

    Sets of runs are compared by almost stochastic order, and predictions by a paired bootstrap.
    """
    from gritner.metrics.alignment import aligned
    from gritner.research import comparing

    if gold is None:
        ours, theirs = (comparing.scores_of(side, metric) for side in (runs, against))
        return comparing.stochastic_order(ours, theirs, alpha, threshold, seed)
    truth, predictions = aligned(gold, [runs, against], scoring, reading)
    return comparing.paired_bootstrap(truth, predictions, scoring.overlap, alpha, seed)
