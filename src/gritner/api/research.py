"""Comparing ways to use wrong labels."""

from typing import Annotated, Any

from gritner.api.arguments import Noisy
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.options import Argument, Help, with_settings
from gritner.research.settings import ProbeSettings


@with_settings
def probe(
    noisy: Noisy,
    clean: Annotated[LabelledInputs, Argument("The true labels of all of it, from which samples are drawn.")],
    test: Annotated[LabelledInputs, Argument("Test data with true labels.")],
    *,
    dev: Annotated[LabelledInputs | None, Help("Chooses the BiLSTM's epoch.", "FILE")] = None,
    probing: ProbeSettings,
    reading: ReadOptions,
) -> dict[str, dict[str, Any]]:
    """Compare ways to use wrong labels, on frozen features and over many seeds.

    The result has each method's `f1` and `token_f1` on `test`.
    """
    from gritner.training.corpus import read_sentences
    from gritner.training.run import Data, require_training

    require_training()
    from gritner.research.probing import probed

    return probed(Data.read(noisy, dev, clean, reading), read_sentences(test, reading), probing)
