"""What training minimises. Each loss is a sum over the batch."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from gritner.training.crf import Crf


class View(NamedTuple):
    """What the network made of a batch, with or without retrieved context."""

    scores: Tensor  # [sentences, words, tags]
    mask: Tensor  # [sentences, words]
    states: Tensor  # [all words, width]


def label_loss(crf: Crf, view: View, targets: Tensor, are_beliefs: bool) -> Tensor:
    """`targets` holds the evidence of `Crf.log_likelihood`, or else a distribution for each word."""
    if are_beliefs:
        return -(targets * crf.log_marginals(view.scores, view.mask).clamp(min=-50))[view.mask].sum()
    return -crf.log_likelihood(view.scores, view.mask, targets).sum()


def kl_loss(crf: Crf, original: View, retrieved: View) -> Tensor:
    """The paper's equation 11. The retrieval view is the teacher, and gets no gradient."""
    teacher = crf.log_marginals(retrieved.scores, retrieved.mask).exp().detach()
    return label_loss(crf, original, teacher, are_beliefs=True)


def l2_loss(crf: Crf, original: View, retrieved: View) -> Tensor:
    """The paper's equation 6, divided by the width. As a plain sum, it can drown out the labels."""
    return (original.states - retrieved.states).square().mean(1).sum()


VIEW_LOSSES = {"kl": kl_loss, "l2": l2_loss}


def total_loss(crf: Crf, views: Sequence[View], targets: Tensor, are_beliefs: bool, joined_by: str) -> Tensor:
    """The paper's equation 12. With one view, it is the label loss alone."""
    loss = sum(label_loss(crf, view, targets, are_beliefs) for view in views)
    return loss + VIEW_LOSSES[joined_by](crf, *views) if len(views) == 2 else loss
