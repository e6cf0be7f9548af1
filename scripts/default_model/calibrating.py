"""Choosing the threshold and the temperatures on dev data from many fields."""

from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from statistics import mean

import field_sets
import mixture
from field_sets import Field

from gritner.document import Document
from gritner.language import LanguageStep
from gritner.model.calibration import Calibration
from gritner.model.source import find_model
from gritner.parallel import batched, usable_cores
from gritner.recognition.model import ModelRecogniser
from gritner.recognition.step import ResolutionStep
from gritner.repairing.by_language import repair_step
from gritner.segment import stretches_of
from gritner.settings import RepairSettings
from gritner.steps import Batch, Stretch

TEMPERATURES, NOISE_TEMPERATURES = (1.0, 1.15, 1.3, 1.45, 1.6, 1.8), (0.0, 1.5, 3.0)
THRESHOLDS = (0.5, 0.45, 0.4, 0.35, 0.3, 0.25)


def dev_fields(data: Path, work: Path, words: int) -> dict[str, Field]:
    """About so many words of each. Of a dev set that the model learns from, only the part held out."""
    held = {
        name: [
            field_sets.scored_types(
                Document.from_tokens([one.words for one in own], [one.tags for one in own])
            )
            for own in passages
        ]
        for name, passages in mixture.held_out(work).items()
    }
    found = field_sets.fields(data, "dev") | field_sets.web_variants(held["uner dev"])
    found |= {
        "Web": Field(held["uner dev"]),
        "WNUT-17": Field(held["wnut dev"]),
        "GermEval": Field(held["germeval dev"]),
    }

    def some(documents: list[Document]) -> list[Document]:
        spread = [one for first in range(7) for one in documents[first::7]]
        return next(batched(spread, words, lambda one: sum(map(len, one.sentences))))

    return {name: field._replace(documents=some(field.documents)) for name, field in found.items()}


class Scored:
    """A field as the model scores it, so that each calibration costs only the decoding."""

    def __init__(self, field: Field, recogniser: ModelRecogniser) -> None:
        documents = [replace(one, repairs=[]) for one in field.documents]
        stretches = [Stretch(one, own) for one in documents for own in stretches_of(one, "document")]
        self._field, self._batch, self._classifier = field, Batch(stretches, documents), recogniser.classifier
        for step in (LanguageStep(None), repair_step(RepairSettings(), None, usable_cores())):
            step(self._batch)
        scores = iter(recogniser.scores(stretches))
        self._scores = [list(islice(scores, len(one.sentences))) for one in stretches]

    def tagged(self, calibration: Calibration) -> list[Document]:
        for document in self._batch.documents:
            document.entities = []
        for stretch, scores in zip(self._batch.stretches, self._scores, strict=True):
            stretch.spans = self._classifier.spans(
                stretch.reading.texts, scores, stretch.reading.noise, calibration
            )
        ResolutionStep()(self._batch)
        return self._batch.documents

    def measured(self, calibration: Calibration) -> tuple[float, float]:
        return field_sets.measured(self._field, self.tagged(calibration))


def scored(folder: Path, fields: dict[str, Field]) -> dict[str, Scored]:
    recogniser = ModelRecogniser(find_model(folder), usable_cores())
    return {name: Scored(field, recogniser) for name, field in fields.items()}


def best_calibration(fields: dict[str, Scored]) -> Calibration:
    def error(calibration: Calibration) -> float:
        return mean(one.measured(calibration)[1] ** 2 for one in fields.values())

    def f1(calibration: Calibration) -> float:
        return mean(one.measured(calibration)[0] for one in fields.values())

    middle = THRESHOLDS[len(THRESHOLDS) // 2]
    best = min((Calibration(*pair, middle) for pair in product(TEMPERATURES, NOISE_TEMPERATURES)), key=error)
    return max((replace(best, threshold=threshold) for threshold in THRESHOLDS), key=f1)
