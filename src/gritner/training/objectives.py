"""What training minimises. Each loss is a sum over the batch."""

from typing import NamedTuple

from torch import Tensor

from gritner.training.crf import Crf


class View(NamedTuple):
    """What the network made of a batch."""

    scores: Tensor  # [sentences, words, tags]
    mask: Tensor  # [sentences, words]
    states: Tensor  # [all words, width]


def label_loss(crf: Crf, view: View, targets: Tensor, soft_labels: bool) -> Tensor:
    """`targets` holds the evidence of `Crf.log_likelihood`, or else a distribution for each word."""
    if soft_labels:
        return -(targets * crf.log_marginals(view.scores, view.mask).clamp(min=-50))[view.mask].sum()
    return -crf.log_likelihood(view.scores, view.mask, targets).sum()
