"""A quick learner on cached features, which says what it would label and where it is in doubt."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from torch import Tensor

from gritner.document import Span
from gritner.labels import relabelling
from gritner.labels.cues import with_cue
from gritner.labels.pairing import Checked
from gritner.labels.probes import Probes, standardised
from gritner.labels.tokens import Tokens, frozen_features
from gritner.language_id import detected_language
from gritner.model.calibration import softmax
from gritner.model.decoding import Decoder
from gritner.model.source import find_encoder
from gritner.progress import log
from gritner.storage import StrPath
from gritner.training.corpus import Sentence, TagSet, some_of, word_count
from gritner.training.recipe import ENCODERS
from gritner.words import as_written

POOL_WORDS = 100_000  # Encoding them is the slow part.

Known = Mapping[Sentence, Checked | None]  # As for `relabelling.sample_of`.


@dataclass
class Opinions:
    tokens: Tokens
    scores: np.ndarray  # [tokens, tags] in log space.
    doubts: np.ndarray  # The chance that a token's best tag is wrong. Its own given label has no say.

    def __post_init__(self) -> None:
        self._decoder = Decoder(self.tokens.tag_set.tags)

    def spans(self, place: int) -> list[Span]:
        return [Span(*one[:3]) for one in self._decoder.spans(self.scores[self.tokens.rows([place])])]


class Learner:
    def __init__(self, sentences: list[Sentence], states: Tensor, seed: int) -> None:
        self.sentences, self._states, self._seed = sentences, states, seed
        self._words = [word for sentence in sentences for word in sentence.words]
        self._starts: dict[tuple[str, ...], Probes] = {}

    @classmethod
    def of(
        cls,
        sentences: list[Sentence],
        needed: Iterable[Sentence],
        encoder: StrPath | None,
        language: str | None,
        seed: int,
    ) -> "Learner":
        """For a random part of a long text, and the `needed` sentences, which are cached apart from it."""
        pool = sentences if word_count(sentences) <= POOL_WORDS else some_of(sentences, POOL_WORDS)
        if len(pool) < len(sentences):
            log.info(f"Choosing among a random {len(pool):,} of the {len(sentences):,} sentences.")
        language = language or detected_language(" ".join(one.text for one in pool))
        source, inside = find_encoder(encoder or ENCODERS[False, language == "en"]), set(pool)
        parts = pool, [one for one in needed if one not in inside]
        features = np.concatenate([frozen_features(source, one, as_written)[0] for one in parts if one])
        return cls([*chain(*parts)], standardised(features), seed)

    def opinions(self, known: Known) -> Opinions | None:
        """None as long as no name has been labelled."""
        tag_set = TagSet.of(self.sentences, *(one.tags for one in known.values() if one))
        if not tag_set.types:
            return None
        tokens = Tokens(self.sentences, tag_set, self._words)
        sample = relabelling.sample_of(tokens, known)
        tokens = with_cue(tokens, self._states, *sample.labelled(tokens))
        has_given = bool(tokens.given[sample.noisy_rows].any())
        probe = (
            self._start(tokens, sample.noisy_rows).copies(1)
            if has_given
            else Probes(self._states, 1, len(tag_set), self._seed)
        )
        if known:
            relabelling.learn_sample(probe, tokens, sample, [np.ones(len(sample.rows), bool)], self._seed)
        [scores] = probe.predict(slice(None))
        doubts = 1 - softmax(scores).max(axis=1)
        if has_given:
            scores += relabelling.given_evidence(tokens, sample, scores)
        return Opinions(tokens, scores, doubts)

    def _start(self, tokens: Tokens, rows: np.ndarray) -> Probes:
        """What the cheap labels teach changes only with the types."""
        if (types := tuple(tokens.tag_set.types)) not in self._starts:
            self._starts = {
                types: relabelling.fitted_probe(tokens, self._states, rows, tokens.given, self._seed)
            }
        return self._starts[types]
