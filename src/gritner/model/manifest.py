"""What the folder of a model that gritner trained says about it."""

from dataclasses import dataclass
from typing import Any

from gritner.manifests import Manifest
from gritner.model.calibration import Calibration

AS_GIVEN = "as given"  # Only against such dev labels is a score accuracy.


@dataclass(frozen=True)
class Retrieval:
    retriever: str
    context: str
    subtokens: int


@dataclass(frozen=True)
class Report:
    labels: str
    sentences: int
    words: int
    epochs: float
    history: list[dict[str, float]]
    dev_words: int
    scores: dict[str, Any]  # For each view.
    minutes: float

    @property
    def is_accuracy(self) -> bool:
        return self.labels == AS_GIVEN


@dataclass(frozen=True)
class Estimate:
    """F1 and its 95% interval, on checked sentences that the scored weights had not seen."""

    f1: float
    low: float
    high: float
    entities: int
    types: dict[str, dict[str, float]]  # The four figures above, for each.
    sentences: int
    is_before_closing: bool  # If so, training went on to learn those sentences too.
    given: dict[str, Any] | None = None  # The first five fields, for the labels that were not checked.


@dataclass(frozen=True)
class ModelManifest(Manifest):
    KIND, FORMAT = "model", 1

    is_finished: bool
    run: str  # A hash of the data and options, by which an unfinished run is resumed.
    repair: bool
    names: bool  # Whether the folder has a gazetteer.
    recipe: dict[str, Any]  # For people to read. Its keys change between releases.
    language: str | None = None  # With none, it is detected for each text.
    languages: list[str] | None = None  # Those that it handles well.
    folds_capitals: bool | None = None  # Whether it is shown a name such as SMITH as Smith.
    hint_layer: int | None = None
    knowledge_base: str | None = None  # The key of the one whose lexicon the model has.
    retrieval: Retrieval | None = None
    calibration: Calibration | None = None
    report: Report | None = None
    estimate: Estimate | None = None
