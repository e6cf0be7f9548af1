"""Which sentences to check next: those that teach most, and random ones to score a model on."""

import math
import random
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from gritner.labels.holding import HELD_SHARE
from gritner.labels.pairing import RANDOM, USEFUL, letters_of
from gritner.labels.tokens import numbered
from gritner.training.corpus import Sentence

if TYPE_CHECKING:  # Random draws need no torch.
    from gritner.labels.learner import Opinions

REPEAT_WORTH = 0.5  # Of the doubt about a word, what is left once a sentence with it has been picked.


def chosen(
    sentences: list[Sentence],
    opinions: "Opinions | None",
    n: int,
    taken: Mapping[int, str],
    seed: int,
    waiting: Collection[int] = (),
) -> dict[int, str]:
    """Up to `n` more places, each with what picked it. No text is picked twice.

    `taken` has those that were picked before, of which the opinions have not yet learnt the `waiting`.
    Random draws come first, so that they are fair, and go on until `train` has enough to hold back.
    """
    texts = numbered(letters_of([one]) for one in sentences)
    is_open = ~np.isin(texts, texts[list(taken)])

    def closed(places: Iterator[int]) -> Iterator[int]:
        for place in places:
            is_open[texts == texts[place]] = False
            yield place

    lacking = math.ceil(HELD_SHARE * (len(taken) + n)) - sum(one == RANDOM for one in taken.values())
    order = random.Random(f"{seed} {len(taken)}").sample(range(len(sentences)), len(sentences))
    draws = closed(place for place in order if is_open[place])
    picks = dict.fromkeys(islice(draws, min(max(lacking, 0), n) if opinions else n), RANDOM)
    if opinions:
        useful = closed(_most_useful(opinions, is_open, [*waiting, *picks]))
        picks |= dict.fromkeys(islice(useful, n - len(picks)), USEFUL)
    return picks


def _most_useful(opinions: "Opinions", is_open: np.ndarray, waiting: list[int]) -> Iterator[int]:
    """By the errors that each is expected to have, apart from those that earlier picks will mend."""
    tokens = opinions.tokens
    words, worth = tokens.spelling, np.ones(len(tokens))
    costs = np.sqrt(np.diff(tokens.edges))  # Or the longest would be picked, which are slow to check.
    for place in waiting:
        worth[words[tokens.rows([place])]] *= REPEAT_WORTH
    while is_open.any():
        gains = np.bincount(tokens.sentence, opinions.doubts * worth[words]) / costs
        yield (place := int(np.where(is_open, gains, -1).argmax()))
        worth[words[tokens.rows([place])]] *= REPEAT_WORTH
