"""What each token's label should be, by a given model, by cross-validation, or by both."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from torch import Tensor

from gritner.document import split_tag
from gritner.errors import GritnerError
from gritner.labels import relabelling
from gritner.labels.cues import with_cue
from gritner.labels.pairing import Pairing
from gritner.labels.probes import standardised
from gritner.labels.tokens import Tokens, frozen_features, token_outputs
from gritner.model.calibration import softmax
from gritner.model.pooling import pooled
from gritner.model.source import ModelSource
from gritner.progress import log
from gritner.recognition.model import ModelRecogniser
from gritner.training.corpus import Sentence, TagSet, stretches_in, types_of
from gritner.words import RepairFunction

POOLING_WEIGHT = 0.5  # Of what the probes say about a name's other mentions in its document.
NEAR_WEIGHT, FAR_WEIGHT = 0.25, 0.15  # Of its other labels: in its document, and anywhere.
# Probes join a given model only with enough entities to learn from, and if the two mostly agree.
LEAST_ENTITIES, LEAST_AGREEMENT = 1000, 0.85


class Predictions(NamedTuple):
    tokens: Tokens
    predictions: np.ndarray  # [tokens, tags] in log space: the judges' own.
    scores: np.ndarray  # The same, with the evidence of other mentions and of the checked sample.


def predict_labels(
    model: ModelRecogniser | None,
    find_encoder: Callable[[], ModelSource],
    repair: RepairFunction,
    noisy: list[Sentence],
    pairing: Pairing,
    tag_set: TagSet,
    seed: int,
) -> Predictions:
    sentences, known = noisy + pairing.separate, pairing.known(noisy)

    def encoded() -> tuple[Tokens, Tensor]:
        vectors, words = frozen_features(find_encoder(), sentences, repair)
        return Tokens(sentences, tag_set, words), standardised(vectors)

    if model:
        tokens, predictions = _model_predictions(model, repair, sentences, tag_set)
        if sum(len(sentence.spans) for sentence in sentences) >= LEAST_ENTITIES:
            predictions = joined(predictions, _cross_validated(*encoded(), seed).scores)
        scores = predictions.copy()
    elif known:
        tokens, states = encoded()
        scores = np.log(relabelling.relabelled(tokens, states, known, seed) + 1e-12)
        return Predictions(tokens, scores, scores)
    else:
        tokens, predictions, scores = _cross_validated(*encoded(), seed)
        # A name that is labelled otherwise elsewhere is more suspect.
        scores = scores + NEAR_WEIGHT * tokens.name_votes(tokens.given_entities, is_local=True)
        scores += FAR_WEIGHT * tokens.name_votes(np.eye(len(tag_set), dtype=np.float32)[tokens.given])
    if known:
        relabelling.sample_of(tokens, known).impose(scores)
    return Predictions(tokens, predictions, scores)


def _cross_validated(tokens: Tokens, states: Tensor, seed: int) -> Predictions:
    tokens = with_cue(tokens, states, np.arange(len(tokens)), tokens.given)
    predictions = relabelling.cross_validated(tokens, states, seed)
    votes = tokens.name_votes(softmax(predictions), is_local=True)
    return Predictions(tokens, predictions, predictions + POOLING_WEIGHT * votes)


def joined(model: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """Two good judges seldom raise the same false alarm. Probes that learnt bad labels are left out."""
    ours, theirs = types_of(model.argmax(axis=1)), types_of(probes.argmax(axis=1))
    if (ours == theirs)[ours + theirs > 0].sum() <= LEAST_AGREEMENT * (ours + theirs > 0).sum():
        log.info("Cross-validation often disagrees with the model, so the model judges alone.")
        return model
    return np.log(softmax((model + probes) / 2) + 1e-12)


def _model_predictions(
    model: ModelRecogniser, repair: RepairFunction, sentences: list[Sentence], tag_set: TagSet
) -> tuple[Tokens, np.ndarray]:
    """A tagger's scores, as [tokens, tags] in log space over the data's own tags."""
    classifier, source = model.classifier, model.classifier.source
    scores, words = token_outputs(sentences, repair, lambda some: np.concatenate(model.scores(some)))
    tokens = Tokens(sentences, tag_set, words)
    texts, own = (words[start:end] for start, end in pairwise(tokens.edges)), iter(tokens.split(scores))
    stretches = [([next(texts) for _ in one], [next(own) for _ in one]) for one in stretches_in(sentences)]
    scores = np.concatenate([rows for stretch in stretches for rows in pooled(*stretch, source.tags)])
    temperature = classifier.calibration.temperature
    beliefs = softmax(scores / temperature) @ _translation(source.tags, tag_set, classifier.opens_with_inside)
    unknown = beliefs.max(axis=0)[tokens.given] == 0
    beliefs[unknown] = tag_set.one_hot(tag_set.tags)[tokens.given[unknown]]  # It cannot judge these.
    return tokens, np.log(beliefs + 1e-9)


def _translation(tags: list[str], tag_set: TagSet, opens_with_inside: bool) -> np.ndarray:
    """[a model's tags, ours]. A type that the data lacks is O."""
    ours = {label.casefold(): 1 + 2 * place for place, label in enumerate(tag_set.types)}
    theirs = {split_tag(tag)[1].casefold() for tag in tags}
    if not theirs & ours.keys():
        raise GritnerError(
            f"The model's types ({', '.join(sorted(theirs - {''}))}) are not the data's "
            f"({', '.join(tag_set.types)}). Give another model, or none."
        )
    if unknown := [label for label in tag_set.types if label.casefold() not in theirs]:
        log.warning(f"The model lacks these types, so their labels are not checked: {', '.join(unknown)}.")
    translation = np.zeros((len(tags), len(tag_set)), np.float32)
    for row, (prefix, label) in zip(translation, map(split_tag, tags), strict=True):
        first = ours.get(label.casefold())
        if first is None:
            row[0] = 1
        elif prefix == "I" and (opens_with_inside or f"B-{label}" not in tags):
            row[first : first + 2] = 1
        else:
            row[first + (prefix in "IE")] = 1
    return translation
