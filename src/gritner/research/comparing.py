"""Comparing two sets of runs."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from gritner.errors import GritnerError, InputError, option
from gritner.formats.streams import open_text
from gritner.model.manifest import ModelManifest
from gritner.research.significance import least_violation
from gritner.storage import StrPath


def summary(scores: Sequence[float]) -> dict[str, Any]:
    return {"mean": fmean(scores), "deviation": stdev(scores) if scores[1:] else None, "scores": list(scores)}


def comparison(
    ours: list[float], theirs: list[float], alpha: float, threshold: float, seed: int
) -> dict[str, Any]:
    if not 0 < alpha < 0.5:
        raise GritnerError(f"{option('alpha')} must be between 0 and 0.5, not {alpha}.")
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
            str(run), f"expected a number, a trained model, or score --json's output with {metric!r}"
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
