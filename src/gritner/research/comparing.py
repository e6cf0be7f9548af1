"""Comparing two systems: by their runs, or by their predictions."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from gritner.document import Span
from gritner.errors import GritnerError, InputError, option
from gritner.formats.streams import open_text
from gritner.metrics.alignment import Side
from gritner.metrics.bootstrap import interval, resampled_f1
from gritner.metrics.scores import pairs, tally, unit_counts, unit_starts
from gritner.model.manifest import ModelManifest
from gritner.research.significance import least_violation
from gritner.storage import StrPath


def summary(scores: Sequence[float]) -> dict[str, Any]:
    return {"mean": fmean(scores), "deviation": stdev(scores) if scores[1:] else None, "scores": list(scores)}


def _check_level(alpha: float) -> None:
    if not 0 < alpha < 0.5:
        raise GritnerError(f"{option('alpha')} must be between 0 and 0.5, not {alpha}.")


def paired_bootstrap(
    truth: Side, predictions: list[set[Span]], by_overlap: bool, alpha: float, seed: int
) -> dict[str, Any]:
    """Both systems are scored on the same draws. `p` is the share of those that the first does not win."""
    _check_level(alpha)
    gold, starts = truth.entities, unit_starts(truth)
    correct = ([ours for ours, _ in pairs(gold, found, by_overlap)] for found in predictions)
    counts = np.stack(
        [unit_counts(starts, gold, *sides) for sides in zip(predictions, correct, strict=True)], 1
    )
    ours, theirs = (tally(*totals)["f1"] for totals in counts.sum(axis=0).tolist())
    gains = np.subtract(*resampled_f1(counts, seed).T)
    low, high = interval(gains)
    p = float((np.sum(~(gains > 0)) + 1) / (len(gains) + 1))
    result = {
        "runs": summary([ours]),
        "against": summary([theirs]),
        "gain": ours - theirs,
        "low": low,
        "high": high,
    }
    return result | {"p": p, "alpha": alpha, "significant": p < alpha}


def stochastic_order(
    ours: list[float], theirs: list[float], alpha: float, threshold: float, seed: int
) -> dict[str, Any]:
    _check_level(alpha)
    if not 0 < threshold <= 0.5:
        raise GritnerError(f"{option('threshold')} must be above 0 and at most 0.5, not {threshold}.")
    if min(len(ours), len(theirs)) < 2:
        raise GritnerError("Each side needs at least two runs, with different seeds. The paper uses four.")
    bound = least_violation(ours, theirs, alpha, seed)
    result = {"runs": summary(ours), "against": summary(theirs), "epsilon_min": bound, "alpha": alpha}
    return result | {"threshold": threshold, "significant": bound < threshold}


def scores_of(runs: StrPath | Iterable[StrPath | float], metric: str) -> list[float]:
    return [_score_of(run, metric) for run in ([runs] if isinstance(runs, str | os.PathLike) else runs)]


def _score_of(run: StrPath | float, metric: str) -> float:
    try:
        saved = run if isinstance(run, float | int) or not Path(run).exists() else _saved_scores(Path(run))
        score = float(saved[metric] if isinstance(saved, dict) else saved)  # type: ignore[arg-type]
    except (ValueError, TypeError, LookupError):
        score = math.nan
    if not math.isfinite(score):
        raise InputError(
            str(run),
            f"expected a number, a trained model, or score --json's output with {metric!r}; "
            f"to compare predictions, give {option('gold')}",
        )
    return score


def _saved_scores(path: Path) -> Any:
    if not path.is_dir():
        with open_text(path) as file:
            return json.load(file)
    report = ModelManifest.load(path).report
    if report and not report.is_accuracy:
        raise InputError(
            path, "its dev labels may be wrong, so it has no dev F1; give the output of score --json"
        )
    return report and [*report.scores.values()][-1]
