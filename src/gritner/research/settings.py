"""The settings of the papers' methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from gritner.errors import GritnerError, check_choice, check_positive, option
from gritner.options import Help
from gritner.settings import SAMPLINGS, Seed
from gritner.storage import StrPath

VIEWS = ("full", "kl", "l2")


@dataclass(frozen=True)
class ContextSettings:
    """For tagging with a model that was trained with a retriever."""

    retrieve: Annotated[bool, Help("Use the retriever that the model was trained with.")] = True
    gold: Annotated[StrPath | None, Help("The clean text, for a model of the gold retriever.", "FILE")] = None


@dataclass(frozen=True)
class PaperSettings:
    paper: Annotated[bool, Help("The paper's baseline: an encoder and a CRF.")] = False
    retriever: Annotated[str | None, Help("Add the paper's retrieval view.", "bm25|dense|self|gold")] = None
    views: Annotated[str | None, Help("How the two views are joined. Default: kl.", "|".join(VIEWS))] = None
    context: Annotated[str | None, Help("The form of a hit. Default: sent.", "para|sent|sent-link")] = None
    context_subtokens: Annotated[int, Help("The most context for a sentence.", "N")] = 512
    gold: Annotated[StrPath | None, Help("TRAIN without its noise, for the gold retriever.", "FILE")] = None
    gold_dev: Annotated[StrPath | None, Help("The same for the dev data.", "FILE")] = None

    def __post_init__(self) -> None:
        check_positive(context_subtokens=self.context_subtokens)
        check_choice("views", self.views or "kl", VIEWS)
        if self.retriever is None and (self.views or self.context):
            raise GritnerError(f"{option('views')} and {option('context')} go with {option('retriever')}.")
        if (self.gold or self.gold_dev) and self.retriever != "gold":
            raise GritnerError(
                f"{option('gold')} and {option('gold_dev')} go with {option('retriever', 'gold')}."
            )


@dataclass(frozen=True)
class DenseSettings:
    """Of a knowledge base's dense retriever."""

    dense: Annotated[bool, Help("Also train and build the dense retriever.")] = False
    encoder: Annotated[StrPath | None, Help("A transformer, or a knowledge base whose encoder to use.")] = (
        None
    )
    noise: Annotated[str, Help("What the encoder is trained on.", "typos|ocr")] = "typos"
    pairs: Annotated[int | None, Help("How many noisy and clean pairs to train on.", "N")] = None
    batch_size: Annotated[int | None, Help("Pairs in each step of that training.", "N")] = None
    learning_rate: Annotated[float | None, Help("For that training.", "RATE")] = None
    seed: Seed = 0

    def __post_init__(self) -> None:
        names = ("encoder", "noise", "pairs", "batch_size", "learning_rate")
        for name in () if self.dense else names:
            if getattr(self, name) != getattr(DenseSettings, name):
                raise GritnerError(f"{option(name)} goes with {option('dense', True)}.")
        check_positive(batch_size=self.batch_size, learning_rate=self.learning_rate)
        if self.pairs is not None and self.pairs < 0:
            raise GritnerError(f"{option('pairs')} cannot be negative, but is {self.pairs}.")


@dataclass(frozen=True)
class ProbeSettings:
    methods: Annotated[
        Iterable[str],
        Help(
            "clean-only, noisy-only, noise-layer, bilstm, relabelled, self-trained or all-clean.",
            "METHOD",
            ("--method",),
            repeats=True,
        ),
    ] = ("clean-only", "noisy-only", "noise-layer", "relabelled", "all-clean")
    size: Annotated[int, Help("Of each clean sample.", "N")] = 200
    sampling: Annotated[str, Help("What is drawn.", "sentences|variable|fixed")] = "sentences"
    seeds: Annotated[int, Help("How many samples.", "N")] = 3
    encoder: Annotated[StrPath, Help("A Hugging Face encoder.")] = "roberta-base"
    vectors: Annotated[StrPath | None, Help("The BiLSTM's word vectors, as text.", "FILE")] = None
    epochs: Annotated[int, Help("The BiLSTM's.", "N")] = 80

    def __post_init__(self) -> None:
        check_choice("sampling", self.sampling, ("sentences", *SAMPLINGS))
        check_positive(size=self.size, seeds=self.seeds, epochs=self.epochs)
