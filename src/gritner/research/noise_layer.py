"""Training through a fixed noise matrix (Hedderich et al., 2021)."""

from dataclasses import replace

import numpy as np

from gritner.errors import GritnerError, option
from gritner.labels import matrix
from gritner.labels.pairing import Pairing
from gritner.training.run import Run


def with_noise_layer(run: Run, pairing: Pairing) -> Run:
    tag_set, drawn = run.tag_set, [one for one in pairing.checked if one.is_random]
    if not drawn:
        raise GritnerError(
            f"{option('noise_layer')} needs checked labels for randomly drawn sentences of the noisy data, "
            f"as {option('clean')}. Draw them with: gritner sample"
        )
    true = tag_set.numbers(tag for one in drawn for tag in one.tags)
    given = tag_set.numbers(tag for one in drawn for tag in run.train[one.place].tags)
    noise = matrix.smoothed(true, given, len(tag_set)).astype(np.float32)
    for sentence in run.train:
        sentence.targets = noise.T[tag_set.numbers(sentence.tags)]
    for place, tags, _ in pairing.checked:
        run.train[place].tags, run.train[place].targets = tags, None
    labels = f"as given, through a noise matrix from {len(drawn):,} checked sentences"
    return replace(
        run, recipe=run.recipe.without_balance(), train=run.train + pairing.separate, labels=labels
    )
