import itertools

import numpy as np
import pytest

from gritner.document import spans_from_tags, tags_from_spans
from gritner.model.decoding import Decoder
from gritner.model.pooling import pooled

TAGS = {
    "bio": ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"],
    "bioes": ["B-PER", "I-PER", "E-PER", "S-PER", "O"],
}


@pytest.fixture(params=itertools.product(TAGS, range(12)), ids=str)
def problem(request):
    """A decoder, scores, and the probability of each valid set of spans, by enumeration."""
    scheme, seed = request.param
    tags, length = TAGS[scheme], 1 + seed % 5
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 2, (length, len(tags))).astype(np.float32)
    transitions = rng.normal(0, seed % 2, (len(tags) + 1, len(tags) + 1))
    weights = {}
    for path in itertools.product(range(len(tags)), repeat=length):
        names = [tags[tag] for tag in path]
        if tags_from_spans(spans := spans_from_tags(names), length, scheme) == names:
            steps = transitions[[-1, *path], [*path, -1]]
            weights[tuple(spans)] = np.exp(scores[range(length), path].sum() + steps.sum())
    total = sum(weights.values())
    return Decoder(tags, transitions=transitions), scores, {key: one / total for key, one in weights.items()}


def chance_of(span, readings):
    return sum(chance for spans, chance in readings.items() if span in spans)


def test_the_best_spans_and_confidences_agree_with_enumeration(problem):
    decoder, scores, readings = problem
    found = decoder.spans(scores)
    assert [span[:3] for span in found] == list(max(readings, key=readings.get))
    for span in found:
        assert span.confidence == pytest.approx(chance_of(span[:3], readings), rel=1e-4)


def test_the_marginals_agree_with_enumeration(problem):
    decoder, scores, readings = problem
    outside = [
        sum(
            chance
            for spans, chance in readings.items()
            if not any(start <= at < end for start, end, _ in spans)
        )
        for at in range(len(scores))
    ]
    marginals = decoder.marginals(scores)
    assert marginals[:, decoder._labels.index("")] == pytest.approx(outside, rel=1e-4)
    assert marginals.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("threshold", [0.02, 0.2, 0.5])
def test_the_spans_above_a_threshold_agree_with_enumeration(problem, threshold):
    decoder, scores, readings = problem
    chances = {span: chance_of(span, readings) for span in set().union(*readings)}
    expected = []
    for span in sorted(chances, key=chances.get, reverse=True):
        is_free = all(span.end <= one.start or one.end <= span.start for one in expected)
        expected += [span] if is_free and chances[span] >= threshold else []
    found = decoder.spans(scores, threshold=threshold)
    assert [span[:3] for span in found] == sorted(expected)
    assert [span.confidence for span in found] == pytest.approx([chances[one[:3]] for one in found], rel=1e-4)


def test_a_low_threshold_finds_a_name_of_doubtful_type_and_does_not_stretch_it():
    plain, doubtful = [0.6, 0.01, 0.19, 0.01, 0.19], [0.4, 0.32, 0.01, 0.26, 0.01]
    scores = np.log(np.array([plain, doubtful, *[plain] * 5000], np.float32))
    assert Decoder(TAGS["bio"]).spans(scores) == []
    assert [span[:3] for span in Decoder(TAGS["bio"]).spans(scores, threshold=0.1)] == [(1, 2, "PER")]


def test_a_type_without_a_b_tag_can_still_open():
    assert Decoder(["O", "I-PER"]).spans(np.array([[0, 9], [0, 9], [9, 0]], np.float32))[0][:3] == (
        0,
        2,
        "PER",
    )


def test_sure_mentions_of_a_name_tip_an_unsure_one():
    tags = ["O", "B-PER", "B-LOC"]
    scores = [np.array([row], np.float32) for row in ([0, 9, 0], [0, 2, 3], [0, 2, 3])]
    result = pooled([["Jordan"], ["JORDAN"], ["Amman"]], scores, tags)
    assert [tags[one.argmax()] for one in result] == ["B-PER", "B-PER", "B-LOC"]
