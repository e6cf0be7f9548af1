"""Changing a training run so that it gets through wrong labels."""

from dataclasses import replace

import numpy as np

from gritner.errors import GritnerError
from gritner.labels import matrix, relabelling
from gritner.labels.pairing import Pairing, pair_up
from gritner.labels.probes import standardised
from gritner.labels.tokens import Tokens, frozen_features
from gritner.progress import log
from gritner.repair.reading import Reader
from gritner.training.corpus import Sentence
from gritner.training.fitting import Run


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
    return replace(
        run,
        recipe=replace(run.recipe, are_beliefs=True),
        train=run.train + pairing.separate,
        labels=f"model-labelled from the given ones, {helped}; the dev labels too",
        labeller=labeller,
        labeller_inputs=pairing.checked,
    )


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
    parts = tuple(part for part in run.recipe.parts if part != "balance")  # Noisy dev labels would skew it.
    labels = f"as given, through a noise matrix from {len(drawn):,} checked sentences"
    return replace(
        run, recipe=replace(run.recipe, parts=parts), train=run.train + pairing.separate, labels=labels
    )
