import itertools

import numpy as np
import pytest
import torch

from gritner.document import spans_from_tags, tags_from_spans
from gritner.model.decoding import Decoder
from gritner.model.manifest import Retrieval
from gritner.research.objectives import kl_loss
from gritner.research.training import RetrievalViews
from gritner.training.crf import Crf
from gritner.training.objectives import View

TAGS = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
LENGTHS = [4, 1, 3, 2]
MASK = torch.arange(4) < torch.tensor(LENGTHS)[:, None]


@pytest.fixture(params=range(4))
def problem(request):
    torch.manual_seed(request.param)
    crf = Crf(TAGS).double()
    crf.transitions.data.normal_()
    return crf, 2 * torch.randn(4, 4, len(TAGS), dtype=torch.double)


def chances(crf, scores):
    """Of every valid path."""
    totals = {}
    for path in itertools.product(range(len(TAGS)), repeat=len(scores)):
        names = [TAGS[tag] for tag in path]
        if tags_from_spans(spans_from_tags(names), len(path)) == names:
            steps = sum(crf.transitions[pair].item() for pair in itertools.pairwise([-1, *path, -1]))
            totals[path] = np.exp(steps + sum(scores[pair].item() for pair in enumerate(path)))
    return {path: total / sum(totals.values()) for path, total in totals.items()}


def test_likelihood_marginals_and_viterbi_agree_with_enumeration(problem):
    crf, scores = problem
    paths = [chances(crf, scores[row, :length]) for row, length in enumerate(LENGTHS)]
    chosen = [list(own)[-1] for own in paths]
    one_hot = torch.eye(len(TAGS))[torch.tensor([[*path, 0, 0, 0][:4] for path in chosen])]
    likelihoods = crf.log_likelihood(scores, MASK, one_hot.double()).exp()
    marginals = crf.log_marginals(scores, MASK).exp()
    decoder = Decoder(TAGS, transitions=crf.transitions.detach().numpy())
    for row, own in enumerate(paths):
        assert likelihoods[row].item() == pytest.approx(own[chosen[row]])
        for word, tag in itertools.product(range(LENGTHS[row]), range(len(TAGS))):
            expected = sum(chance for path, chance in own.items() if path[word] == tag)
            assert marginals[row, word, tag].item() == pytest.approx(expected, abs=1e-9)
        spans = {path: spans_from_tags([TAGS[tag] for tag in path]) for path in own}
        found = decoder.spans(scores[row, : LENGTHS[row]].float().numpy())
        assert [span[:3] for span in found] == spans[max(own, key=own.get)]
        for span in found:
            expected = sum(chance for path, chance in own.items() if span[:3] in spans[path])
            assert span.confidence == pytest.approx(expected, rel=1e-4)


def test_the_noise_layer_sums_over_every_true_path(problem):
    crf, scores = problem
    evidence = torch.rand(scores.shape, dtype=torch.double)
    paths = chances(crf, scores[2, :3])
    expected = sum(chance * evidence[2, range(3), path].prod().item() for path, chance in paths.items())
    assert crf.log_likelihood(scores, MASK, evidence)[2].exp().item() == pytest.approx(expected)


def test_the_temperature_changes_no_decision(problem):
    crf, scores = problem
    decoder = Decoder(TAGS, transitions=crf.transitions.detach().numpy())
    cold, warm = (decoder.spans(scores[0].float().numpy(), temperature) for temperature in (1, 3))
    assert [span[:3] for span in cold] == [span[:3] for span in warm]


def test_the_retrieval_view_teaches_and_gets_no_gradient(problem):
    crf, scores = problem
    original, retrieved = (View(one.clone().requires_grad_(), MASK, None) for one in (scores, -scores))
    loss = kl_loss(crf, original, retrieved)
    loss.backward()
    teacher, pupil = (crf.log_marginals(view.scores, MASK)[MASK] for view in (retrieved, original))
    assert loss.item() == pytest.approx(-(teacher.exp() * pupil).sum().item())
    assert retrieved.scores.grad is None
    assert original.scores.grad.abs().sum() > 0


def test_the_distance_of_two_views_is_added_to_their_losses(problem):
    crf, scores = problem
    views = [View(scores, MASK, torch.full((10, 3), value)) for value in (1.0, 3.0)]
    full, l2 = (RetrievalViews(Retrieval("self", "sent", 512), name, None) for name in ("full", "l2"))
    assert (full.trained, full.loss(crf, views[:1])) == (("retrieval",), 0)
    assert (len(l2.trained), l2.loss(crf, views).item()) == (2, pytest.approx(10 * 4))
