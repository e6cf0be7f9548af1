"""A linear-chain CRF over padded batches. `model/decoding.py` finds its best path."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gritner.model.decoding import Decoder

IMPOSSIBLE = -1e4  # Finite, so that gradients are too.


class Crf(nn.Module):
    """`scores` is [sentences, words, tags], and `mask` marks each sentence's words, which come first."""

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        allowed = torch.from_numpy(Decoder(tags).allowed) > 0
        self.register_buffer("allowed", allowed, persistent=False)
        self.transitions = nn.Parameter(torch.zeros(allowed.shape))  # [before, after]; the edge is last.

    def log_partition(self, scores: Tensor, mask: Tensor) -> Tensor:
        """[sentences]: the total over all valid tag sequences."""
        steps = self._steps()
        forward = _arrivals(scores, steps) + scores
        last = forward[torch.arange(len(scores)), mask.sum(1) - 1]
        return (last + steps[:-1, -1]).logsumexp(1)

    def log_likelihood(self, scores: Tensor, mask: Tensor, evidence: Tensor) -> Tensor:
        """[sentences]. `evidence` is, for each word and true tag, the chance of the label that was given.

        One-hot rows make this the usual likelihood, and columns of a noise matrix make it a noise layer.
        """
        both = torch.cat([scores + evidence.clamp(min=1e-20).log(), scores])
        observed, total = self.log_partition(both, mask.repeat(2, 1)).chunk(2)
        return observed - total

    def log_marginals(self, scores: Tensor, mask: Tensor) -> Tensor:
        """[sentences, words, tags]: each tag's chance at each word, by forward and backward."""
        steps = self._steps()
        places = torch.arange(mask.shape[1], device=mask.device)
        mirror = (mask.sum(1, keepdim=True) - 1 - places).clamp(min=0)[..., None].expand_as(scores)
        backward = _arrivals(scores.gather(1, mirror), steps.T).gather(1, mirror)
        return (_arrivals(scores, steps) + scores + backward).log_softmax(2)

    def _steps(self) -> Tensor:
        return self.transitions.masked_fill(~self.allowed, IMPOSSIBLE)


def _arrivals(scores: Tensor, steps: Tensor) -> Tensor:
    """The total of the paths that lead to each tag at each word, without that word's own score."""
    arrivals, inner = [steps[-1, :-1].expand(len(scores), -1)], steps[:-1, :-1]
    for word_scores in scores.unbind(1)[:-1]:
        arrivals.append(((arrivals[-1] + word_scores)[:, :, None] + inner).logsumexp(1))
    return torch.stack(arrivals, 1)
