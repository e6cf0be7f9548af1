"""Holding checked sentences back from a run, so that its model can be scored on them."""

import random
from dataclasses import replace
from itertools import accumulate

from gritner.labels.pairing import RANDOM, Pairing, letters_of, picker_of
from gritner.progress import log
from gritner.training.corpus import Sentence
from gritner.training.run import Held, Run

HELD_SHARE = 1 / 3  # Of the checked sentences. Those that are held back cannot help to relabel the others.


def held_back(run: Run, pairing: Pairing) -> tuple[Run, Pairing]:
    """Only random draws give a fair score. Every copy of a sentence that is held back goes with it."""
    drawn = [
        Held(replace(run.train[one.place], tags=one.tags), run.train[one.place].tags)
        for one in pairing.checked
        if one.is_random
    ]
    drawn += [Held(one, None) for one in pairing.separate if picker_of(one) == RANDOM]
    count = min(len(drawn), int(HELD_SHARE * (len(pairing.checked) + len(pairing.separate))))
    texts = {letters_of([one.sentence]) for one in random.Random(0).sample(drawn, count)}

    def stays(sentence: Sentence) -> bool:
        return letters_of([sentence]) not in texts

    staying = [stays(one) for one in run.train]
    places = list(accumulate(staying, initial=0))
    rest = Pairing(
        [one._replace(place=places[one.place]) for one in pairing.checked if staying[one.place]],
        list(filter(stays, pairing.separate)),
    )
    if not (texts and any(staying) and any(rest)):
        if any(pairing):
            log.warning("Too few of the checked sentences were drawn at random to estimate the model's F1.")
        return run, pairing
    held = [one for one in drawn if not stays(one.sentence)]
    log.info(f"Checked sentences held back to score the model: {len(held):,}.")
    train, dev = (list(filter(stays, side)) for side in (run.train, run.dev))
    return replace(run, train=train, dev=dev, held=held), rest
