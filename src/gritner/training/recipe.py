"""All that one training run does, with every default worked out."""

import math
from dataclasses import dataclass, replace

from gritner.errors import GritnerError, option
from gritner.model.source import ModelSource, public_name
from gritner.model.torch_engine import has_gpu
from gritner.settings import TrainSettings

ENCODERS = {  # By whether the model is the small one, and the text is in English.
    (False, True): "roberta-base",
    (False, False): "xlm-roberta-base",
    (True, True): "sentence-transformers/all-MiniLM-L6-v2",
    (True, False): "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
FAST_LAYERS = 3
TYPOS = 0.3
HEAD_RATE = 1e-3
LOW_RANK_RATIO = 10  # A difference of low rank takes this much larger steps.
CRF_RATIO, MAX_CRF_RATE = 5000, 0.02  # The ratio is to the encoder's rate.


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
    head_rate: float  # For a new head.
    seed: int
    language: str | None  # With none, it is detected for each text.
    scope: str
    checkpoints: int
    rank: int | None = None  # If only a difference from the encoder is learnt.
    name: str | None = None  # For the card, if this is not our own recipe.
    dropout_from_epoch: int = 1  # Text seen once needs no dropout.
    soft_labels: bool = False  # See `objectives.label_loss`.

    @property
    def hint_layer(self) -> int | None:
        return (self.frozen or 0) if "hints" in self.parts else None

    def without_balance(self) -> "Recipe":
        """For when the dev labels are worse than the model, and would skew it."""
        return replace(self, parts=tuple(part for part in self.parts if part != "balance"))


def default_recipe(settings: TrainSettings, source: ModelSource, language: str | None, words: int) -> Recipe:
    if settings.rank and not source.pinned_name:
        raise GritnerError(
            f"A difference holds only while its encoder stays the same, so {option('rank')} needs an encoder "
            f"from the hub, or one that is itself a difference. {source.name} is neither."
        )
    rate = settings.learning_rate or _default_rate(source) * (LOW_RANK_RATIO if settings.rank else 1)
    return Recipe(
        public_name(source.name),
        *_depths(settings, source),
        parts=settings.parts,
        typos=(TYPOS if settings.typos is None else settings.typos) * ("typos" in settings.parts),
        epochs=settings.epochs or _default_epochs(words, settings.fast, settings.minutes is not None),
        minutes=settings.minutes,
        learning_rate=rate,
        crf_rate=settings.crf_rate or min(rate * CRF_RATIO, MAX_CRF_RATE),
        head_rate=HEAD_RATE,
        seed=settings.seed,
        language=language,
        scope=settings.scope,
        checkpoints=settings.checkpoints,
        rank=settings.rank,
    )


def _depths(settings: TrainSettings, source: ModelSource) -> tuple[int, int]:
    """How many layers to keep, and how many of them to freeze."""
    kept, frozen = settings.layers or _default_layers(source, settings.fast), settings.freeze
    if source.hint_layer is not None:  # Its hints were learnt for that layer.
        frozen = source.hint_layer
    elif frozen is None:
        frozen = 0 if settings.fast or has_gpu() else kept // 2
    if kept > source.layers or not 0 <= frozen < max(kept, 1):
        raise GritnerError(
            f"{source.name} has {source.layers} layers. {option('layers')} cannot be more, and "
            f"{option('freeze')} must be fewer than are kept, not {kept} and {frozen}."
        )
    return kept, frozen


def _default_layers(source: ModelSource, is_fast: bool) -> int:
    """A deep encoder's top quarter serves its pretraining task, and a short run learns more without it."""
    if is_fast:
        return min(FAST_LAYERS, source.layers)
    return source.layers if has_gpu() or is_tagger(source) or source.layers < 12 else source.layers * 3 // 4


def _default_rate(source: ModelSource) -> float:
    """Narrow encoders take larger steps, and one that already tags has less far to go."""
    return 8e-5 * (768 / source.width) ** 1.5 * (0.4 if is_tagger(source) else 1)


def is_tagger(source: ModelSource) -> bool:
    return any(name.endswith("ForTokenClassification") for name in source.config.get("architectures") or ())


def _default_epochs(words: int, is_fast: bool, is_timed: bool) -> int:
    """Small sets need more passes. With a time limit, this only keeps a run from going on for nothing."""
    passes = min(max(math.ceil(150_000 / words), 3), 30)
    return passes * (2 if is_fast else 1) * (2 if is_timed else 1)
