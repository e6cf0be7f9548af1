"""Setting up a study of wrong labels, and running each method in it."""

from functools import cache
from typing import Any

import numpy as np
from torch import Tensor

from gritner.errors import GritnerError, check_choice
from gritner.labels.pairing import pair_up
from gritner.labels.probes import standardised
from gritner.labels.tokens import Tokens, frozen_features
from gritner.model.source import find_encoder
from gritner.research import base_model
from gritner.research.comparing import summary
from gritner.research.settings import ProbeSettings
from gritner.research.study import METHODS, Study, draw_sample
from gritner.settings import as_tuple
from gritner.training.corpus import Sentence, TagSet
from gritner.training.run import Data
from gritner.words import as_written


def probed(data: Data, test: list[Sentence], settings: ProbeSettings) -> dict[str, dict[str, Any]]:
    methods = as_tuple(settings.methods)
    for method in methods:
        check_choice("method", method, list(METHODS))
    study = _study(data, test, settings)
    samples = [
        draw_sample(study.true, settings.sampling, settings.size, seed) for seed in range(settings.seeds)
    ]
    results = {method: list(study.scores(method, samples)) for method in methods}
    return {
        method: {metric: summary([row[metric] for row in rows]) for metric in rows[0]}
        for method, rows in results.items()
    }


def _study(data: Data, test: list[Sentence], settings: ProbeSettings) -> Study:
    given = data.train
    known = pair_up(given, data.checked or [], must_all_match=True).known(given)
    if unchecked := [place for place, sentence in enumerate(given, 1) if sentence not in known]:
        raise GritnerError(
            f"The clean labels must cover all the noisy data, but lack sentence {unchecked[0]}."
        )
    if not test:
        raise GritnerError("The test data has no sentences.")
    true = [Sentence(one.document, one.tokens, (known[one] or one).tags) for one in given]
    tag_set = TagSet.of(given + true + test)
    noisy, clean, tested, dev = (
        Tokens(part, tag_set, [word for sentence in part for word in sentence.words])
        for part in (given, true, test, data.dev or [])
    )

    @cache
    def word_vectors() -> Tensor:
        words = noisy.words + tested.words + dev.words
        if settings.vectors:
            return base_model.vectors_from_file(settings.vectors, words)
        return base_model.vectors_from_encoder(find_encoder(settings.encoder), words)

    def features() -> Tensor:
        own = [frozen_features(find_encoder(settings.encoder), part, as_written)[0] for part in (given, test)]
        return standardised(np.concatenate(own), len(noisy))

    return Study(noisy, clean, tested, dev or None, features, word_vectors, settings.epochs)
