"""Planning a run: its data, encoder and recipe."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gritner.errors import GritnerError, option, require
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.model.manifest import AS_GIVEN
from gritner.model.source import ModelSource, find_encoder
from gritner.settings import TrainSettings
from gritner.storage import StrPath
from gritner.training.checking import check_data
from gritner.training.corpus import Sentence, TagSet, read_checked, read_sentences, word_count
from gritner.training.languages import run_language
from gritner.training.recipe import ENCODERS, Recipe, default_recipe
from gritner.training.views import Views
from gritner.words import RepairFunction

Labeller = Callable[[list[Sentence], RepairFunction], np.ndarray]  # Gives [tokens, tags].
MakeRecipe = Callable[[TrainSettings, ModelSource, str | None, int], Recipe]


class Data(NamedTuple):
    train: list[Sentence]
    dev: list[Sentence] | None
    checked: list[Sentence] | None

    @classmethod
    def read(
        cls,
        train: LabelledInputs,
        dev: LabelledInputs | None,
        clean: LabelledInputs | None,
        reading: ReadOptions,
    ) -> "Data":
        return cls(
            read_sentences(train, reading),
            None if dev is None else read_sentences(dev, reading),
            None if clean is None else read_checked(clean, reading),
        )


class Held(NamedTuple):
    """A checked sentence that nothing learns from until the model has been scored on it."""

    sentence: Sentence  # With its checked tags.
    given: list[str] | None  # The tags that it had before, if it was among the training sentences.


@dataclass
class Run:
    source: ModelSource
    recipe: Recipe
    tag_set: TagSet
    train: list[Sentence]
    dev: list[Sentence]  # If there are none, some of `train` are held out.
    kb: StrPath | None
    labels: str = AS_GIVEN  # For the model card.
    labeller: Labeller | None = None  # Replaces the given labels of both sets.
    closing: list[Sentence] = field(default_factory=list)  # Those to learn alone at the end.
    held: list[Held] = field(default_factory=list)
    views: Views = field(default_factory=Views)
    depends_on: tuple[object, ...] = ()  # What else tells this run from another.

    @property
    def measure(self) -> str:
        return "Dev F1" if self.labels == AS_GIVEN else "Agreement with the dev labels"

    def key(self) -> str:
        digest = hashlib.sha256(repr((self.recipe, self.labels, self.depends_on, str(self.kb))).encode())
        for sentence in (*self.train, *self.dev, *(one.sentence for one in self.held)):
            digest.update(repr((sentence.words, sentence.tags)).encode())
        return digest.hexdigest()


def require_training() -> None:
    # Torch's threads would spin while ONNX Runtime and repair need their cores. It reads this on import.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    require("accelerate", "train"), require("transformers", "train")


def planned_run(settings: TrainSettings, data: Data, make_recipe: MakeRecipe = default_recipe) -> Run:
    if settings.kb is not None and "repair" not in settings.parts:
        raise GritnerError(f"{option('kb')} serves repair or retrieval, and this run has neither.")
    labelled = data.train + (data.checked or [])
    check_data(labelled, data.dev)
    require_training()
    start = find_encoder(settings.encoder) if settings.encoder else None
    language = run_language(settings, start, labelled)
    source = start or find_encoder(ENCODERS[settings.fast, language == "en"])
    recipe = make_recipe(settings, source, language, word_count(data.train))
    return Run(source, recipe, TagSet.of(labelled), data.train, data.dev or [], settings.kb)
