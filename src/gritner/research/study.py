"""Comparing ways to use wrong labels, over many seeds, on a set whose true labels are all known."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from gritner.document import spans_from_tags
from gritner.labels import matrix, relabelling
from gritner.labels.probes import ProbeData, Probes
from gritner.labels.relabelling import Sample, probe_data, steps_for
from gritner.labels.surroundings import with_surroundings
from gritner.labels.tokens import Tokens
from gritner.metrics.scores import tally
from gritner.model.decoding import Decoder
from gritner.parallel import batched
from gritner.research.base_model import EPOCHS, BaseModel
from gritner.training.corpus import TagSet, types_of

TOGETHER = 10  # Seeds that are trained side by side.
NOISE_LAYER_STEPS = 240


def f1_scores(gold: Tokens, tags: np.ndarray) -> dict[str, float]:
    """O is left out of the true positives only, so misses and false alarms still count."""
    names = np.array(gold.tag_set.tags, object)
    true, found = (
        set(spans_from_tags(np.insert(names[side], gold.edges[1:-1], "O").tolist()))
        for side in (gold.given, tags)
    )
    true_types, found_types = types_of(gold.given), types_of(tags)
    counts = true_types > 0, found_types > 0, (true_types == found_types) & (true_types > 0)
    return {
        "f1": tally(len(true), len(found), len(true & found))["f1"],
        "token_f1": tally(*(int(one.sum()) for one in counts))["f1"],
    }


def draw_sample(true: Tokens, unit: str, size: int, seed: int) -> Sample:
    """`unit` is "sentences", or a kind of sampling of tokens."""
    rng = np.random.default_rng(seed)
    if unit == "sentences":
        rows = true.rows(sorted(rng.permutation(len(true.sentences))[:size].tolist()))
    else:
        rows = matrix.draw_tokens(types_of(true.given), size, unit, rng)
    return Sample(rows, true.given[rows], np.ones(len(rows), bool), np.arange(len(true)))


@dataclass
class Study:
    """The features have a row for each token of the training set, then the test set, then the dev set."""

    noisy: Tokens
    true: Tokens
    test: Tokens
    dev: Tokens | None
    make_features: Callable[[], Tensor]
    make_vectors: Callable[[], Tensor]
    epochs: int = EPOCHS  # The base model's.

    @cached_property
    def _features(self) -> Tensor:
        return self.make_features()

    @cached_property
    def _surrounded(self) -> Tensor:
        return with_surroundings(self.noisy, self._features[: len(self.noisy)])

    @cached_property
    def _noisy_probe(self) -> Probes:
        return relabelling.fitted_probe(self.noisy, self._surrounded, self._all, self.noisy.given, 0)

    @property
    def _all(self) -> np.ndarray:
        return np.arange(len(self.noisy))

    @property
    def _tag_set(self) -> TagSet:
        return self.noisy.tag_set

    def scores(self, method: str, samples: list[Sample]) -> Iterator[dict[str, float]]:
        """For each sample, whose place is its seed."""
        for group in batched(enumerate(samples), TOGETHER, lambda _: 1):
            yield from (f1_scores(self.test, tags) for tags in METHODS[method](self, group))

    def _tags(
        self, datasets: list[ProbeData], seed: int, steps: int = 0, are_likelihoods: bool = False
    ) -> Iterator[np.ndarray]:
        probes = Probes(self._features, len(datasets), len(self._tag_set), seed)
        probes.fit(datasets, steps or steps_for(len(datasets[0].rows)), are_likelihoods=are_likelihoods)
        decoder = Decoder(self._tag_set.tags)
        for scores in probes.predict(slice(len(self.noisy), len(self.noisy) + len(self.test))):
            tags = np.zeros(len(self.test), int)
            for first, last in pairwise(self.test.edges.tolist()):
                for start, end, label, *_ in decoder.spans(scores[first:last]):
                    tags[first + start : first + end] = 2 + 2 * self._tag_set.types.index(label)
                    tags[first + start] -= 1
            yield tags

    def _on_all(self, group: list[tuple[int, Sample]], targets: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return self._tags([probe_data(self.noisy, self._all, one) for one in targets], group[0][0])

    def clean_only(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        return self._tags([probe_data(self.noisy, one.rows, one.true) for _, one in group], group[0][0])

    def noisy_only(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        return self._on_all(group, [self.noisy.given] * len(group))

    def all_clean(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        return self._on_all(group, [self.true.given] * len(group))

    def relabelled(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        own, noisy = self._surrounded, self._noisy_probe
        return self._on_all(
            group, (relabelling.with_sample(self.noisy, own, one, noisy, seed) for seed, one in group)
        )

    def self_trained(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        own = self._surrounded
        return self._on_all(group, (relabelling.without_sample(self.noisy, own, seed) for seed, _ in group))

    def noise_layer(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        """The paper's method with a probe for its base model. A quarter of each batch is clean."""
        kinds, datasets = types_of(np.arange(len(self._tag_set))), []
        for _, sample in group:
            noisy = self._noise(sample).astype(np.float32)[kinds].T[types_of(self.noisy.given)].clip(1e-7)
            targets = np.concatenate([self._tag_set.one_hot(self._tag_set.tags)[sample.true], noisy])
            weights = np.repeat([1 / len(sample.rows), 3 / len(noisy)], [len(sample.rows), len(noisy)])
            datasets.append(ProbeData(np.concatenate([sample.rows, self._all]), targets, weights))
        return self._tags(datasets, group[0][0], NOISE_LAYER_STEPS, are_likelihoods=True)

    def _noise(self, sample: Sample) -> np.ndarray:
        given = types_of(self.noisy.given[sample.rows])
        return matrix.estimate(matrix.confusions(types_of(sample.true), given, len(self._tag_set.types) + 1))

    def bilstm(self, group: list[tuple[int, Sample]]) -> Iterator[np.ndarray]:
        """A run of one type is one entity, since the model knows no B."""
        parts = [self.noisy, self.test, *([self.dev] if self.dev else [])]
        whole = Tokens(
            [one for part in parts for one in part.sentences],
            self._tag_set,
            [w for part in parts for w in part.words],
        )
        test, dev = np.split(np.arange(len(self.noisy), len(whole)), [len(self.test)])
        vectors = self.make_vectors()

        def dev_score(model: BaseModel) -> float:
            return f1_scores(self.dev, 2 * model.predict(dev))["f1"] if self.dev else 0.0

        for seed, sample in group:
            torch.manual_seed(seed)
            model = BaseModel(whole, vectors, len(self._tag_set.types) + 1)
            sides = (sample.rows, types_of(sample.true)), (self._all, types_of(self.noisy.given))
            model.fit(*sides, self._noise(sample), dev_score, self.epochs)
            yield 2 * model.predict(test)


METHODS = {
    "clean-only": Study.clean_only,
    "noisy-only": Study.noisy_only,
    "noise-layer": Study.noise_layer,
    "bilstm": Study.bilstm,
    "relabelled": Study.relabelled,
    "self-trained": Study.self_trained,
    "all-clean": Study.all_clean,
}
