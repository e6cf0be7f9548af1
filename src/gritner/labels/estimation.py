"""Estimating the noise in a set of labels from a checked sample."""

from typing import Any

import numpy as np

from gritner.errors import GritnerError
from gritner.labels import matrix
from gritner.labels.pairing import pair_up
from gritner.progress import log
from gritner.settings import MatrixSettings
from gritner.training.corpus import Sentence, TagSet


def estimated_noise(
    sentences: list[Sentence], clean: list[Sentence], settings: MatrixSettings
) -> dict[str, Any]:
    sampling, target_error = settings.sampling, settings.target_error
    checked = pair_up(sentences, clean, must_all_match=True).checked
    drawn = [one for one in checked if one.is_random]
    if not drawn:
        raise GritnerError(
            "The matrix needs sentences drawn at random, and these were all picked. Use: gritner sample"
        )
    if len(drawn) < len(checked):
        log.warning(
            f"Sentences left out because they were not drawn at random: {len(checked) - len(drawn):,}."
        )
    tag_set = TagSet.of(sentences + clean)
    true = tag_set.classes(tag for one in drawn for tag in one.tags)
    given = tag_set.classes(tag for one in drawn for tag in sentences[one.place].tags)
    rows = matrix.draw_tokens(
        true, settings.tokens or len(true), sampling, np.random.default_rng(settings.seed)
    )
    labels = ["O", *tag_set.types]
    counts = matrix.confusions(true[rows], given[rows], len(labels))
    estimated, doubted, sizes = matrix.estimate(counts), matrix.with_doubt(counts), counts.sum(axis=1)
    if unsampled := [label for label, size in zip(labels, sizes, strict=True) if not size]:
        log.warning(
            f"The sample has no token of {', '.join(unsampled)}; each such row is unknown, and left at 0."
        )
    return {
        "labels": labels,
        "matrix": estimated.tolist(),
        "expected_error": matrix.expected_error(doubted, sizes, sampling),
        "tokens": dict(zip(labels, sizes.tolist(), strict=True)),
        "unsampled": unsampled,
        "target_error": target_error,
        "tokens_needed": dict(
            zip(labels, matrix.tokens_needed(doubted, sizes, target_error).tolist(), strict=True)
        ),
    }
