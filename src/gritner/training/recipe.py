"""The settings of one training run. The default recipe, the small model and the paper differ only here."""

import math
from dataclasses import dataclass
from pathlib import Path

from gritner.model.source import ModelSource

ENCODERS = {  # By whether the model is the small one, and the text is in English.
    (False, True): "roberta-base",
    (False, False): "xlm-roberta-base",
    (True, True): "sentence-transformers/all-MiniLM-L6-v2",
    (True, False): "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
FAST_LAYERS = 3
TYPOS = 0.3
VIEWS = ("full", "kl", "l2")
PARTS = ("repair", "adaptation", "hints", "names", "typos", "balance")  # What `--without` can leave out.


@dataclass(frozen=True)
class Recipe:
    encoder: str
    layers: int  # The encoder's layers above these are dropped.
    frozen: int | None  # The embeddings and this many layers stay as they are; with None, nothing does.
    parts: tuple[str, ...]
    typos: float  # The highest level of fresh typos.
    epochs: float
    minutes: float | None
    learning_rate: float
    crf_rate: float
    seed: int = 0
    language: str = "en"
    scope: str = "document"
    is_paper: bool = False
    are_beliefs: bool = False  # See `objectives.label_loss`.
    retriever: str | None = None
    views: str = "kl"
    context: str = "sent"
    context_subtokens: int = 512
    checkpoints: int = 4

    @property
    def hint_layer(self) -> int | None:
        return (self.frozen or 0) if "hints" in self.parts else None


def default_layers(source: ModelSource, is_fast: bool, has_gpu: bool) -> int:
    """A deep encoder's top quarter serves its pretraining task, and a short run learns more without it."""
    if is_fast:
        return min(FAST_LAYERS, source.layers)
    return source.layers if has_gpu or is_tagger(source) or source.layers < 12 else source.layers * 3 // 4


def default_rate(source: ModelSource) -> float:
    """Narrow encoders take larger steps, and one that already tags has less far to go."""
    return 8e-5 * (768 / source.width) ** 1.5 * (0.4 if is_tagger(source) else 1)


def public_name(model: str) -> str:
    """For a model card, which should not give away where a folder lies."""
    return Path(model).name if Path(model).exists() else model


def is_tagger(source: ModelSource) -> bool:
    return any(name.endswith("ForTokenClassification") for name in source.config.get("architectures") or ())


def default_epochs(words: int, is_fast: bool, is_timed: bool) -> int:
    """Small sets need more passes. With a time limit, this only keeps a run from going on for nothing."""
    passes = min(max(math.ceil(150_000 / words), 3), 30)
    return passes * (2 if is_fast else 1) * (2 if is_timed else 1)
