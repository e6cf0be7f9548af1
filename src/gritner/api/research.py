"""The researcher's commands: comparing ways to use wrong labels, and comparing sets of runs."""

from collections.abc import Iterable
from typing import Annotated, Any

from gritner.api.arguments import Noisy
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.options import Argument, Help, with_settings
from gritner.research.settings import ProbeSettings
from gritner.settings import Seed
from gritner.storage import StrPath

Runs = StrPath | Iterable[StrPath | float]


def compare(
    runs: Annotated[Runs, Argument("Numbers, trained models, or files from score --json.", "A...")],
    against: Annotated[Runs, Help("The runs to beat.", "B...")],
    *,
    metric: Annotated[str, Help("The score to read from each file.")] = "f1",
    alpha: Annotated[float, Help("The level of significance.")] = 0.01,
    threshold: Annotated[float, Help("For epsilon-min. The test's authors use 0.5.")] = 0.2,
    seed: Seed = 0,
) -> dict[str, Any]:
    """Test whether one set of runs is better than another, by almost stochastic order."""
    from gritner.research.comparing import comparison, scores_of

    return comparison(scores_of(runs, metric), scores_of(against, metric), alpha, threshold, seed)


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
