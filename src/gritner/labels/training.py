"""Changing a training run so that it gets through wrong labels."""

from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np

from gritner.document import spans_from_tags
from gritner.errors import GritnerError
from gritner.labels import matrix, relabelling
from gritner.labels.pairing import Checked, Pairing, pair_up
from gritner.labels.probes import standardised
from gritner.labels.tokens import Tokens, frozen_features
from gritner.metrics.scores import tally
from gritner.progress import log
from gritner.repair.reading import Reader
from gritner.training.corpus import Sentence
from gritner.training.fitting import Run
from gritner.training.recipe import Recipe

MIN_CLOSING_SENTENCES, MIN_CLOSING_EXAMPLES = 100, 10  # The second is of each type.
GOOD_F1 = 90  # Given labels that agree so well with the sample teach more than it does.


def through_wrong_labels(run: Run, clean: list[Sentence] | None, noise_layer: bool) -> Run:
    """`clean` may be part of the training sentences, separate from them, or absent."""
    pairing = Pairing([], []) if clean is None else pair_up(run.train, clean)
    if clean is not None:
        pairing.report(run.train, run.tag_set)
    if noise_layer:
        return _with_noise_layer(run, pairing)
    known = pairing.known(run.train)

    def labeller(sentences: list[Sentence], read: Reader) -> np.ndarray:
        vectors, words = frozen_features(run.source, sentences, read)
        tokens = Tokens(sentences, run.tag_set, words)
        beliefs = relabelling.relabelled(tokens, standardised(vectors), known, run.recipe.seed)
        log.info(f"Relabelled {(beliefs.argmax(axis=1) != tokens.given).sum():,} of {len(tokens):,} tokens.")
        return beliefs

    helped = f"with {len(known):,} checked sentences" if known else "with no checked sentence"
    closing = _closing_sentences(run, pairing, known)
    recipe = replace(run.recipe, are_beliefs=True)
    return replace(
        run,
        recipe=_without_balance(recipe) if closing else recipe,
        train=run.train + pairing.separate,
        labels=f"model-labelled from the given ones, {helped}; the dev labels too",
        labeller=labeller,
        labeller_inputs=pairing.checked,
        closing=closing,
    )


def _closing_sentences(run: Run, pairing: Pairing, known: dict[Sentence, Checked | None]) -> list[Sentence]:
    """The sample, if ending on it helps. Relabelled sentences keep its thin types from being forgotten."""
    drawn = [one for one in pairing.checked if one.is_random]
    given = {(one.place, span) for one in drawn for span in run.train[one.place].spans}
    true = {(one.place, span) for one in drawn for span in spans_from_tags(one.tags)}
    is_good = tally(len(true), len(given), len(true & given))["f1"] >= GOOD_F1
    if is_good or len(drawn) + len(pairing.separate) < MIN_CLOSING_SENTENCES:
        return []
    counts = Counter(tag for sentence, checked in known.items() for tag in (checked or sentence).tags)
    closing = set(known)
    for opener in run.tag_set.tags[1::2]:
        examples = (one for one in run.train if opener in one.tags and one not in known)
        closing.update(islice(examples, max(MIN_CLOSING_EXAMPLES - counts[opener], 0)))
    return [one for one in run.train + pairing.separate if one in closing]


def _without_balance(recipe: Recipe) -> Recipe:
    """For when the dev labels are worse than the model, and would skew it."""
    return replace(recipe, parts=tuple(part for part in recipe.parts if part != "balance"))


def _with_noise_layer(run: Run, pairing: Pairing) -> Run:
    tag_set, drawn = run.tag_set, [one for one in pairing.checked if one.is_random]
    if not drawn:
        raise GritnerError(
            "--noise-layer needs clean labels for randomly drawn sentences of the noisy data. "
            "Draw them with: gritner sample"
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
        run, recipe=_without_balance(run.recipe), train=run.train + pairing.separate, labels=labels
    )
