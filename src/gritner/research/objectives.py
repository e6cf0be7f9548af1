"""The paper's losses between a sentence's two views. Each is a sum over the batch."""

from torch import Tensor

from gritner.training.crf import Crf
from gritner.training.objectives import View, label_loss


def kl_loss(crf: Crf, original: View, retrieved: View) -> Tensor:
    """The paper's equation 11. The retrieval view is the teacher, and gets no gradient."""
    teacher = crf.log_marginals(retrieved.scores, retrieved.mask).exp().detach()
    return label_loss(crf, original, teacher, soft_labels=True)


def l2_loss(crf: Crf, original: View, retrieved: View) -> Tensor:
    """The paper's equation 6, divided by the width. As a plain sum, it can drown out the labels."""
    return (original.states - retrieved.states).square().mean(1).sum()


VIEW_LOSSES = {"kl": kl_loss, "l2": l2_loss}
