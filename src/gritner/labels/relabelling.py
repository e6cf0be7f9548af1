"""What each token's label probably is, from frozen features, the given labels and any checked sample."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gritner.labels import matrix
from gritner.labels.cues import with_cue
from gritner.labels.pairing import Checked
from gritner.labels.probes import BATCH, ProbeData, Probes
from gritner.labels.surroundings import with_surroundings
from gritner.labels.tokens import Tokens
from gritner.model.calibration import softmax
from gritner.training.corpus import Sentence, types_of
from gritner.training.crf import Crf
from gritner.training.network import padded

FOLDS = 5
CLEAN_STEPS = 140
INPUT_DROPOUT = 0.5
LEAST_TOKENS = 30  # Of each type, for a probe to learn it.
ROUNDS = 2  # Of self-training.
NAME_WEIGHT = 4.0  # Name-like words are drawn this much more often, since the doubt lies with them.
# The powers of the experts in `_experts`, before the checked sample has its say.
POWERS = (0.5, 0.5, 0.5, 0.7)
POWER_STIFFNESS = 30.0
ROBUSTNESS = 0.7
MAX_ROBUST_STEPS = 500  # A longer fit learns which names the labels miss.
MIXED_POWER = 0.3  # Of a label's likelihood, in a run of name-like words that is not one name.
MAX_RARITY = 1.5
DOUBTFUL_WEIGHT = 0.15  # Of the O of a name-like word, which may be a missed name, and of a part of one.


class Sample(NamedTuple):
    """Tokens whose labels are known."""

    rows: np.ndarray
    true: np.ndarray
    is_random: np.ndarray  # Whether each also has a given label, and was picked with no regard to it.
    noisy_rows: np.ndarray  # The tokens that have a given label, checked or not.

    def labelled(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """The rows whose labels show what names look like, and those labels. Checked ones outrank given."""
        given = np.setdiff1d(self.noisy_rows, self.rows)
        given = given if tokens.given[given].any() else given[:0]
        return np.append(self.rows, given), np.append(self.true, tokens.given[given])

    def impose(self, scores: np.ndarray) -> None:
        scores[self.rows] = np.where(np.arange(scores.shape[1]) == self.true[:, None], 0, -40)


def steps_for(rows: int) -> int:
    return int(np.clip(1.2 * rows / BATCH, 150, 3000))


def probe_data(tokens: Tokens, rows: np.ndarray, targets: np.ndarray) -> ProbeData:
    """`targets` has a tag's number or a distribution for each row."""
    targets = np.eye(len(tokens.tag_set), dtype=np.float32)[targets] if targets.ndim == 1 else targets
    return ProbeData(rows, targets, np.where(tokens.is_name_like[rows], NAME_WEIGHT, 1.0))


def _wide_data(
    tokens: Tokens, rows: np.ndarray, targets: np.ndarray, trust: np.ndarray | float = 1.0
) -> ProbeData:
    """The word after a name-like one is drawn as often, since that is where a name may go on."""
    weights = trust * np.where(tokens.may_be_in_name[rows], NAME_WEIGHT, 1.0)
    return probe_data(tokens, rows, targets)._replace(weights=weights)


def fitted_probe(
    tokens: Tokens, features: Tensor, rows: np.ndarray, targets: np.ndarray, seed: int
) -> Probes:
    """`targets` has one for every token, and only those at `rows` are used."""
    probe, own = Probes(features, 1, len(tokens.tag_set), seed), _wide_data(tokens, rows, targets[rows])
    return probe.fit([own], steps_for(len(rows)), input_dropout=INPUT_DROPOUT)


def consistent(tokens: Tokens, scores: np.ndarray) -> np.ndarray:
    """Each tag's probability over the valid tag sequences, for [tokens, tags] in log space."""
    crf, beliefs = Crf(tokens.tag_set.tags), np.empty(scores.shape, np.float32)
    lengths = np.diff(tokens.edges)
    bands = np.log2(lengths).astype(int)  # So that padding at most doubles the work.
    for band in np.unique(bands):
        chosen = np.flatnonzero(bands == band)
        rows = np.flatnonzero(bands[tokens.sentence] == band)
        mask = torch.from_numpy(np.arange(lengths[chosen].max()) < lengths[chosen, None])
        with torch.no_grad():
            beliefs[rows] = crf.log_marginals(padded(torch.from_numpy(scores[rows]).float(), mask), mask)[
                mask
            ].exp()
    return beliefs


def folds_of(groups: np.ndarray, seed: int) -> np.ndarray:
    distinct, place = np.unique(groups, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % FOLDS)[place]


def others(folds: np.ndarray, fold: int) -> np.ndarray:
    """What a fold's probe learns from. With one group in all, it has to be that group."""
    rest = folds != fold
    return rest if rest.any() else ~rest


def with_sample(tokens: Tokens, features: Tensor, sample: Sample, noisy: Probes, seed: int) -> np.ndarray:
    """[tokens, tags]: a product of experts, whose powers are cross-validated within the sample.

    Then a student learns that from all the text, and takes the place of the two probes among the experts.
    """

    def product(powers: np.ndarray, experts: np.ndarray) -> np.ndarray:
        sample.impose(scores := np.tensordot(powers, experts, 1))
        return consistent(tokens, scores)

    starts = [Probes(features, FOLDS, len(tokens.tag_set), seed), noisy.copies(FOLDS)]
    experts = _experts(tokens, sample, starts, seed)
    powers = _powers(experts[:, sample.rows[sample.is_random]], sample.true[sample.is_random])
    beliefs = product(powers, experts)
    for _ in range(ROUNDS):
        student = fitted_probe(tokens, features, np.arange(len(tokens)), beliefs, seed)
        experts = _experts(tokens, sample, [student.copies(FOLDS)], seed)
        beliefs = product(np.array([powers[:2].sum(), *powers[2:]]), experts)
    return beliefs


def _experts(tokens: Tokens, sample: Sample, starts: list[Probes], seed: int) -> np.ndarray:
    """[experts, tokens, tags] in log space: each start once it has learnt the sample, and two more.

    A token of the sample is judged by the fold that left it out.
    """
    folds = folds_of(tokens.sentence[sample.rows], seed)
    parts, opinions = [others(folds, one) for one in range(FOLDS)], []
    for start in starts:
        found = learn_sample(start, tokens, sample, parts, seed).predict(slice(None))
        opinions.append(found.mean(axis=0))
        opinions[-1][sample.rows] = found[folds, sample.rows]
    likelihoods = _label_likelihoods(tokens, sample, folds, opinions[-1].argmax(axis=1))
    votes = tokens.name_votes(softmax(np.mean(opinions, axis=0) + 0.5 * likelihoods))
    return np.stack([*opinions, likelihoods, votes]).clip(-20)


def learn_sample(
    probes: Probes, tokens: Tokens, sample: Sample, parts: list[np.ndarray], seed: int
) -> Probes:
    """Each probe learns the rows of the sample that its part marks."""
    extra = _stand_ins(tokens, sample, seed)
    datasets = [
        _wide_data(
            tokens, np.append(sample.rows[one], extra), np.append(sample.true[one], tokens.given[extra])
        )
        for one in parts
    ]
    return probes.fit(datasets, max(CLEAN_STEPS, 4 * len(sample.rows) // BATCH), input_dropout=INPUT_DROPOUT)


def given_evidence(tokens: Tokens, sample: Sample, scores: np.ndarray) -> np.ndarray:
    """What to add to a probe's scores for the given labels."""
    folds = np.zeros(len(sample.rows), int)
    return POWERS[2] * _label_likelihoods(tokens, sample, folds, scores.argmax(axis=1))


def _stand_ins(tokens: Tokens, sample: Sample, seed: int) -> np.ndarray:
    """Rows whose given labels fill in for types that are rare in the sample, lest those be erased."""
    given, rng = types_of(tokens.given), np.random.default_rng(seed)
    unchecked, chosen = np.setdiff1d(sample.noisy_rows, sample.rows), [np.arange(0)]
    for kind in range(1, len(tokens.tag_set.types) + 1):
        seen = ((types_of(sample.true) == kind) | (given[sample.rows] == kind)).sum()
        chosen.append(rng.permutation(unchecked[given[unchecked] == kind])[: max(LEAST_TOKENS - seen, 0)])
    return np.concatenate(chosen)


def _label_likelihoods(tokens: Tokens, sample: Sample, folds: np.ndarray, guessed: np.ndarray) -> np.ndarray:
    """log P(given | true), for each of three kinds of word. Guesses fill in for a thin sample."""
    size, noisy = len(tokens.tag_set), sample.noisy_rows
    likelihoods = np.zeros((len(tokens), size), np.float32)
    kinds = np.where(tokens.is_in_mixed_run, 2, tokens.is_name_like)
    for alike in (kinds == kind for kind in range(3)):
        rows, counted = noisy[alike[noisy]], sample.is_random & alike[sample.rows]
        prior = 5 * matrix.smoothed(guessed[rows], tokens.given[rows], size) + 0.02
        parts = [(rows, counted)]
        parts += [(sample.rows[counted & (folds == one)], counted & (folds != one)) for one in range(FOLDS)]
        for left_out, seen in parts:
            counts = matrix.confusions(sample.true[seen], tokens.given[sample.rows[seen]], size)
            likelihoods[left_out] = np.log(matrix.estimate(counts + prior)).T[tokens.given[left_out]]
    return likelihoods


def _powers(experts: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Logistic regression, drawn towards POWERS."""
    start = torch.tensor(POWERS)
    powers = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([powers], line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        scores = torch.tensordot(powers, torch.from_numpy(experts), 1)
        misfit = torch.nn.functional.cross_entropy(scores, torch.from_numpy(true), reduction="sum")
        (total := misfit + POWER_STIFFNESS * (powers - start).square().sum()).backward()
        return total

    optimizer.step(loss)
    return powers.detach().numpy().clip(0)


def _robust_probes(
    tokens: Tokens, features: Tensor, parts: list[np.ndarray], steps: int, seed: int
) -> np.ndarray:
    """[parts, tokens, tags] in log space, each from the given labels at some rows."""
    is_doubtful = tokens.is_name_like & (tokens.given == 0) | tokens.is_in_mixed_run
    trust = np.where(is_doubtful, DOUBTFUL_WEIGHT, 1.0)
    datasets = [_wide_data(tokens, rows, tokens.given[rows], trust[rows]) for rows in parts]
    probes = Probes(features, len(parts), len(tokens.tag_set), seed)
    probes.fit(datasets, steps, robustness=ROBUSTNESS, input_dropout=INPUT_DROPOUT)
    return probes.predict(slice(None))


def cross_validated(tokens: Tokens, states: Tensor, seed: int) -> np.ndarray:
    """[tokens, tags] in log space, from robust probes that never saw the token's sentence."""
    folds = folds_of(tokens.sentence, seed)
    parts = [np.flatnonzero(others(folds, fold)) for fold in range(FOLDS)]
    found = _robust_probes(tokens, with_surroundings(tokens, states), parts, steps_for(len(tokens)), seed)
    return found[folds, np.arange(len(tokens))]


def without_sample(tokens: Tokens, features: Tensor, seed: int) -> np.ndarray:
    """[tokens, tags]: a robust probe and the given labels, then a round of self-training."""
    none, rows = np.arange(0), np.arange(len(tokens))

    def beliefs(scores: np.ndarray) -> np.ndarray:
        likelihoods = _label_likelihoods(
            tokens, Sample(none, none, none > 0, rows), none, scores.argmax(axis=1)
        )
        likelihoods[tokens.is_in_mixed_run] *= MIXED_POWER
        return consistent(tokens, scores + likelihoods + tokens.name_votes(softmax(scores + likelihoods)))

    [first] = _robust_probes(tokens, features, [rows], min(steps_for(len(rows)), MAX_ROBUST_STEPS), seed)
    student = fitted_probe(tokens, features, rows, beliefs(first + _rarity(tokens)), seed)
    return beliefs(student.predict(slice(None))[0])


def _rarity(tokens: Tokens) -> np.ndarray:
    """A bonus for each tag in log space. The types that are labelled least tend to be those missed most."""
    kinds = types_of(np.arange(len(tokens.tag_set)))
    counts = np.bincount(types_of(tokens.given), minlength=kinds[-1] + 1)[1:] + 1
    return np.append(0, np.log(counts.max() / counts) / 2).clip(max=MAX_RARITY)[kinds].astype(np.float32)


def sample_of(tokens: Tokens, known: Mapping[Sentence, Checked | None]) -> Sample:
    """A sentence that maps to None is separate from the noisy set, so its own tags are the true ones."""
    places = [place for place, sentence in enumerate(tokens.sentences) if sentence in known]
    pairs = [(tokens.sentences[place], known[tokens.sentences[place]]) for place in places]
    true = tokens.tag_set.numbers(tag for sentence, checked in pairs for tag in (checked or sentence).tags)
    is_random = [bool(one and not one.is_suspect) for sentence, one in pairs for _ in sentence.tokens]
    noisy = [place for place, sentence in enumerate(tokens.sentences) if known.get(sentence, True)]
    return Sample(tokens.rows(places), true, np.array(is_random, bool), tokens.rows(noisy))


def relabelled(
    tokens: Tokens, states: Tensor, known: Mapping[Sentence, Checked | None], seed: int
) -> np.ndarray:
    """[tokens, tags]: the probability of each label. `known` is as for `sample_of`, and may be empty."""
    sample = sample_of(tokens, known)
    tokens = with_cue(tokens, states, *sample.labelled(tokens))
    features = with_surroundings(tokens, states)
    if not known:
        return without_sample(tokens, features, seed)
    noisy = fitted_probe(tokens, features, sample.noisy_rows, tokens.given, seed)
    return with_sample(tokens, features, sample, noisy, seed)
