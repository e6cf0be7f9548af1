"""Changing a training run so that it gets through wrong labels."""

from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np

from gritner.document import spans_from_tags
from gritner.labels import relabelling
from gritner.labels.pairing import Checked, Pairing
from gritner.labels.probes import standardised
from gritner.labels.tokens import Tokens, frozen_features
from gritner.metrics.scores import tally
from gritner.progress import log
from gritner.training.corpus import Sentence
from gritner.training.run import Run
from gritner.words import RepairFunction

MIN_CLOSING_SENTENCES, MIN_CLOSING_EXAMPLES = 100, 10  # The second is of each type.
GOOD_F1 = 90  # Given labels that agree so well with the sample teach more than it does.


def relabelled_run(run: Run, pairing: Pairing) -> Run:
    """The checked sentences may be part of the training sentences, separate from them, or absent."""
    known = pairing.known(run.train)

    def labeller(sentences: list[Sentence], repair: RepairFunction) -> np.ndarray:
        vectors, words = frozen_features(run.source, sentences, repair)
        tokens = Tokens(sentences, run.tag_set, words)
        beliefs = relabelling.relabelled(tokens, standardised(vectors), known, run.recipe.seed)
        log.info(f"Relabelled {(beliefs.argmax(axis=1) != tokens.given).sum():,} of {len(tokens):,} tokens.")
        return beliefs

    helped = f"with {len(known):,} checked sentences" if known else "with no checked sentence"
    closing = _closing_sentences(run, pairing, known)
    recipe = replace(run.recipe, soft_labels=True)
    return replace(
        run,
        recipe=recipe.without_balance() if closing else recipe,
        train=run.train + pairing.separate,
        labels=f"model-labelled from the given ones, {helped}; the dev labels too",
        labeller=labeller,
        depends_on=(*run.depends_on, pairing.checked),
        closing=closing,
    )


def _closing_sentences(run: Run, pairing: Pairing, known: dict[Sentence, Checked | None]) -> list[Sentence]:
    """The sample, if ending on it helps. Relabelled sentences keep its thin types from being forgotten."""
    held = [one.sentence for one in run.held]
    drawn = [(one.tags, run.train[one.place].tags) for one in pairing.checked if one.is_random]
    drawn += [(one.sentence.tags, one.given) for one in run.held if one.given is not None]
    true, given = (
        {(at, span) for at, sides in enumerate(drawn) for span in spans_from_tags(sides[side])}
        for side in (0, 1)
    )
    is_good = tally(len(true), len(given), len(true & given))["f1"] >= GOOD_F1
    if (
        is_good
        or sum(not (one and one.is_suspect) for one in known.values()) + len(held) < MIN_CLOSING_SENTENCES
    ):
        return []
    counts = Counter(tag for sentence, checked in known.items() for tag in (checked or sentence).tags)
    counts.update(tag for sentence in held for tag in sentence.tags)
    closing = set(known)
    for opener in run.tag_set.tags[1::2]:
        examples = (one for one in run.train if opener in one.tags and one not in known)
        closing.update(islice(examples, max(MIN_CLOSING_EXAMPLES - counts[opener], 0)))
    return [one for one in run.train + pairing.separate if one in closing] + held
