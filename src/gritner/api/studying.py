"""The researcher's commands: comparing ways to use wrong labels, and comparing sets of runs."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from gritner.api.files import LabelledInputs
from gritner.api.labelled import read_sentences, require_training
from gritner.errors import GritnerError, InputError, check_choice, check_positive
from gritner.formats import open_text
from gritner.metrics.significance import least_violation
from gritner.storage import MANIFEST, StrPath
from gritner.training.card import AS_GIVEN

Runs = StrPath | Iterable[StrPath | float]
DEFAULT_METHODS = ("clean-only", "noisy-only", "noise-layer", "relabelled", "all-clean")


def summary(scores: Sequence[float]) -> dict[str, Any]:
    return {"mean": fmean(scores), "deviation": stdev(scores) if scores[1:] else None, "scores": list(scores)}


def compare(
    runs: Runs,
    against: Runs,
    *,
    metric: str = "f1",
    alpha: float = 0.01,
    threshold: float = 0.2,
    seed: int = 0,
) -> dict[str, Any]:
    """Whether `runs` are better, by the almost-stochastic-order test at the level `alpha`.

    A run is a number, a file written by `score --json`, or a trained model's folder, for its dev score.
    `epsilon_min` must be under `threshold`. The test's authors use 0.5, which often passes equal systems.
    """
    if not 0 < alpha < 0.5:
        raise GritnerError(f"--alpha must be between 0 and 0.5, not {alpha}.")
    if not 0 < threshold <= 0.5:
        raise GritnerError(f"--threshold must be above 0 and at most 0.5, not {threshold}.")
    ours, theirs = (
        [_score_of(run, metric) for run in ([side] if isinstance(side, str | os.PathLike) else side)]
        for side in (runs, against)
    )
    if min(len(ours), len(theirs)) < 2:
        raise GritnerError("Each side needs at least two runs, with different seeds. The paper uses four.")
    bound = least_violation(ours, theirs, alpha, seed)
    result = {"runs": summary(ours), "against": summary(theirs), "epsilon_min": bound, "alpha": alpha}
    return result | {"threshold": threshold, "significant": bound < threshold}


def _score_of(run: StrPath | float, metric: str) -> float:
    try:
        if isinstance(run, float | int) or not Path(run).exists():
            score = float(run)  # type: ignore[arg-type]
        else:
            with open_text(Path(run) / MANIFEST if Path(run).is_dir() else run) as file:
                saved = json.load(file)
            if Path(run).is_dir() and saved["report"]["labels"] != AS_GIVEN:
                raise InputError(
                    run, "its dev labels may be wrong, so it has no dev F1; give the output of score --json"
                )
            saved = [*saved["report"]["scores"].values()][-1] if Path(run).is_dir() else saved
            score = float(saved[metric] if isinstance(saved, dict) else saved)
    except (ValueError, TypeError, LookupError):
        score = math.nan
    if not math.isfinite(score):
        raise InputError(
            str(run), f"expected a number, a trained model, or score --json's output with {metric!r}"
        )
    return score


def probe(
    noisy: LabelledInputs,
    clean: LabelledInputs,
    test: LabelledInputs,
    *,
    dev: LabelledInputs | None = None,
    methods: Iterable[str] = DEFAULT_METHODS,
    size: int = 200,
    sampling: str = "sentences",
    seeds: int = 3,
    encoder: StrPath = "roberta-base",
    vectors: StrPath | None = None,
    epochs: int = 80,
) -> dict[str, dict[str, Any]]:
    """Each method's `f1` and `token_f1` on `test`, over seeds, from frozen features.

    `clean` has the true labels of all of `noisy`, and each seed draws a sample of `size` from it.
    `dev`, `vectors` and `epochs` are for the paper's BiLSTM.
    """
    require_training()
    from gritner.labels import base_model, study
    from gritner.labels.matrix import SAMPLINGS
    from gritner.labels.pairing import pair_up
    from gritner.labels.probes import standardised
    from gritner.labels.tokens import Tokens, frozen_features
    from gritner.model.source import find_encoder
    from gritner.repair.reading import as_written
    from gritner.training.corpus import Sentence, TagSet

    methods = [methods] if isinstance(methods, str) else list(methods)
    for method in methods:
        check_choice("--method", method, list(study.METHODS))
    check_choice("--sampling", sampling, ("sentences", *SAMPLINGS))
    check_positive(size=size, seeds=seeds, epochs=epochs)
    given, tested, held = read_sentences(noisy), read_sentences(test), read_sentences(dev or ())
    known = pair_up(given, read_sentences(clean), must_all_match=True).known(given)
    if unchecked := [place for place, sentence in enumerate(given, 1) if sentence not in known]:
        raise GritnerError(
            f"The clean labels must cover all the noisy data, but lack sentence {unchecked[0]}."
        )
    if not tested:
        raise GritnerError("The test data has no sentences.")
    true = [Sentence(one.document, one.tokens, (known[one] or one).tags) for one in given]
    tag_set = TagSet.of(given + true + tested)
    parts = [
        Tokens(one, tag_set, [w for sentence in one for w in sentence.words])
        for one in (given, true, tested, held)
    ]

    @cache
    def word_vectors() -> Any:
        words = parts[0].words + parts[2].words + parts[3].words
        if vectors:
            return base_model.vectors_from_file(vectors, words)
        return base_model.vectors_from_encoder(find_encoder(encoder), words)

    def features() -> Any:
        own = [frozen_features(find_encoder(encoder), side, as_written)[0] for side in (given, tested)]
        return standardised(np.concatenate(own), len(parts[0]))

    experiment = study.Study(parts[0], parts[1], parts[2], parts[3] or None, features, word_vectors, epochs)
    samples = [study.draw_sample(parts[1], sampling, size, seed) for seed in range(seeds)]
    results = {method: list(experiment.scores(method, samples)) for method in methods}
    return {
        method: {metric: summary([row[metric] for row in rows]) for metric in rows[0]}
        for method, rows in results.items()
    }
