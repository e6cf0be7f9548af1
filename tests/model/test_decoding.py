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


@pytest.mark.parametrize("scheme", TAGS)
@pytest.mark.parametrize("seed", range(12))
def test_spans_and_confidences_agree_with_enumeration(scheme, seed):
    tags, length = TAGS[scheme], 1 + seed % 5
    scores = np.random.default_rng(seed).normal(0, 2, (length, len(tags))).astype(np.float32)
    weights = {
        tuple(spans): np.exp(sum(scores[at, tags.index(tag)] for at, tag in enumerate(path)))
        for path in itertools.product(tags, repeat=length)
        if tags_from_spans(spans := spans_from_tags(path), length, scheme) == list(path)
    }
    found = Decoder(tags).spans(scores)
    assert [span[:3] for span in found] == list(max(weights, key=weights.get))
    for span in found:
        share = sum(weight for spans, weight in weights.items() if span[:3] in spans) / sum(weights.values())
        assert span.confidence == pytest.approx(share, rel=1e-4)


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
