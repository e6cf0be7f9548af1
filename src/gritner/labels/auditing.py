"""Ranking the spans whose labels are most likely wrong."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gritner.document import Span, split_tag
from gritner.errors import GritnerError
from gritner.hints import Hinter
from gritner.labels import relabelling
from gritner.labels.pairing import Pairing
from gritner.labels.probes import standardised
from gritner.labels.relabelling import softmax
from gritner.labels.tokens import ReadSentence, Tokens, frozen_features, token_outputs
from gritner.model.classifier import Classifier
from gritner.model.decoding import Decoder
from gritner.model.pooling import pooled
from gritner.model.source import ModelSource
from gritner.progress import log
from gritner.repair.reading import Reader
from gritner.tagger import Calibration
from gritner.training.corpus import Sentence, TagSet, stretches_in

MARGIN = 6.0  # A rival to the given labels is reported even if it is this much less likely, in log odds.
NEAR_WEIGHT, FAR_WEIGHT = 0.5, 0.3  # Of a name's other mentions: in its document, and anywhere.


class Suspect(NamedTuple):
    sentence: int
    start: int
    end: int
    given: list[Span]
    suggested: list[Span]
    score: float

    @property
    def kind(self) -> str:
        if not self.given or not self.suggested:
            return "spurious" if self.given else "missed"
        is_alike = [span[:2] for span in self.given] == [span[:2] for span in self.suggested]
        return "wrong type" if is_alike else "wrong boundary"


def suspects(tokens: Tokens, scores: np.ndarray) -> list[Suspect]:
    """Worst first. `scores` is [tokens, tags] in log space."""
    decoder, scores = Decoder(tokens.tag_set.tags), scores.astype(np.float32)
    handicapped = scores - np.float32(MARGIN) * np.eye(scores.shape[1], dtype=np.float32)[tokens.given]
    # Each label's chance within its sentence, and on its own.
    both = relabelling.consistent(tokens, scores).astype(float) * softmax(scores)
    doubts = 1 - np.sqrt(both[np.arange(len(tokens)), tokens.given])
    found = []
    rows = zip(tokens.sentences, *map(tokens.split, (doubts, scores, handicapped)), strict=True)
    for number, (sentence, doubt, *sides) in enumerate(rows):
        best, rivals = (
            list(
                _disagreements(number, sentence.spans, [Span(*one[:3]) for one in decoder.spans(side)], doubt)
            )
            for side in sides
        )
        found += best + [one for one in rivals if not any(_overlap(one, other) for other in best)]
    return sorted(found, key=lambda suspect: -suspect.score)


def _overlap(one: Suspect, other: Suspect) -> bool:
    return one.start < other.end and other.start < one.end


def _disagreements(
    number: int, given: list[Span], suggested: list[Span], doubt: np.ndarray
) -> Iterator[Suspect]:
    """Each run of overlapping spans that only one side has. It is as suspect as its most doubtful token."""
    runs: list[list[Span]] = []
    for span in sorted(set(given) ^ set(suggested)):
        if not runs or span.start >= max(one.end for one in runs[-1]):
            runs.append([])
        runs[-1].append(span)
    for run in runs:
        start, end = run[0].start, max(span.end for span in run)
        sides = [span for span in run if span in given], [span for span in run if span not in given]
        yield Suspect(number, start, end, *sides, float(doubt[start:end].max()))


class Verdict(NamedTuple):
    tokens: Tokens
    predictions: np.ndarray  # [tokens, tags] in log space: the judge's own.
    scores: np.ndarray  # The same, with the evidence of other mentions and of the checked sample.


def judged(
    judge: Classifier | ModelSource,
    read: Reader,
    noisy: list[Sentence],
    pairing: Pairing,
    tag_set: TagSet,
    seed: int,
) -> Verdict:
    """`judge` is a tagger, or an encoder for cross-validation."""
    sentences, known = noisy + pairing.separate, pairing.known(noisy)
    if isinstance(judge, Classifier):
        tokens, predictions = _opinions(judge, read, sentences, tag_set)
        scores = predictions  # A tagger has already pooled each name's mentions.
    else:
        vectors, words = frozen_features(judge, sentences, read)
        tokens, features = Tokens(sentences, tag_set, words), standardised(vectors)
        if known:
            sample = relabelling.sample_of(tokens, known)
            start = relabelling.noisy_probe(tokens, features, sample.noisy_rows, seed)
            scores = np.log(relabelling.with_sample(tokens, features, sample, start, seed) + 1e-12)
            return Verdict(tokens, scores, scores)
        predictions = relabelling.cross_validated(tokens, features, seed)
        scores = predictions + NEAR_WEIGHT * tokens.name_votes(softmax(predictions), is_local=True)
    # A name that is labelled otherwise elsewhere is more suspect.
    scores = scores + NEAR_WEIGHT * tokens.name_votes(tokens.given_entities, is_local=True)
    scores += FAR_WEIGHT * tokens.name_votes(np.eye(len(tag_set), dtype=np.float32)[tokens.given])
    if known:
        relabelling.sample_of(tokens, known).impose(scores)
    return Verdict(tokens, predictions, scores)


def _opinions(
    classifier: Classifier, read: Reader, sentences: list[Sentence], tag_set: TagSet
) -> tuple[Tokens, np.ndarray]:
    """A tagger's scores, as [tokens, tags] in log space over the data's own tags."""
    source, hinter = classifier.source, Hinter.of(classifier.source)

    def run(read_sentences: list[ReadSentence]) -> np.ndarray:
        passages = [[word.text for word in words] for _, words in read_sentences]
        return np.concatenate(classifier.scores(passages, hinter.hints(read_sentences) if hinter else None))

    scores, words = token_outputs(sentences, read, run)
    tokens = Tokens(sentences, tag_set, words)
    texts, own = (words[start:end] for start, end in pairwise(tokens.edges)), iter(tokens.split(scores))
    stretches = [([next(texts) for _ in one], [next(own) for _ in one]) for one in stretches_in(sentences)]
    scores = np.concatenate([rows for stretch in stretches for rows in pooled(*stretch, source.tags)])
    temperature = Calibration(**source.manifest.get("calibration", {})).temperature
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
