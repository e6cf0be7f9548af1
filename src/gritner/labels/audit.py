"""One audit: from labelled sentences to their suspect spans, in the forms that are written."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np

from gritner.document import Document, Span
from gritner.errors import GritnerError
from gritner.labels.judges import predict_labels
from gritner.labels.pairing import SUSPECT, as_task, reported_pairing
from gritner.labels.suspects import Suspect, suspects
from gritner.language import text_language
from gritner.model.source import find_encoder, find_model
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.recognition.model import ModelRecogniser
from gritner.repairing.opening import open_repairer
from gritner.settings import AuditSettings, RepairSettings
from gritner.training.corpus import Sentence, TagSet
from gritner.training.recipe import ENCODERS
from gritner.training.run import Data
from gritner.words import RepairFunction, as_written


class Audit:
    def __init__(self, data: Data, settings: AuditSettings) -> None:
        self.sentences = sentences = data.train
        pairing = reported_pairing(sentences, data.checked)
        tag_set = TagSet.of(sentences + pairing.separate, *(one.tags for one in pairing.checked))
        if not (sentences and tag_set.types):
            raise GritnerError("There are no labelled entities to check.")
        source = find_model(settings.model) if settings.model else None
        repair: RepairFunction = as_written
        if settings.repair or settings.kb or (source and source.manifest and source.manifest.repair):
            repair = open_repairer(RepairSettings(settings.kb, settings.language), source).read
        model = ModelRecogniser(source, usable_cores()) if source else None
        encoder = settings.encoder or ENCODERS[False, text_language(settings, source) == "en"]
        tokens, self._predictions, scores = predict_labels(
            model, partial(find_encoder, encoder), repair, sentences, pairing, tag_set, settings.seed
        )
        # A tagger gains nothing by our additions to the plain ranking.
        ranked = suspects(tokens, scores, is_plain=model is not None)
        found = [one for one in ranked if one.sentence < len(sentences)][: settings.limit]
        self.records = [_record(one, sentences[one.sentence]) for one in found]
        self.surroundings = [sentences[one.sentence].words for one in found]
        log.info(f"Suspect spans: {len(found):,}, probably wrong: {sum(one.score > 0.5 for one in found):,}.")

    def probabilities(self) -> bytes:
        """As a NumPy file."""
        np.save(file := BytesIO(), np.exp(self._predictions))
        return file.getvalue()

    def tasks(self) -> Iterator[Document]:
        """One for each sentence, with its given labels, and the suggestions as a note."""
        notes: dict[int, list[str]] = {}
        for one in self.records:
            notes.setdefault(one["sentence"], []).append(
                "{text}: {kind}, {given} may be {suggested}".format(**one)
            )
        for place, lines in notes.items():
            task = as_task(self.sentences[place], place, SUSPECT, "label-studio")
            task.meta["suggestion"] = "; ".join(lines)
            yield task


def _record(suspect: Suspect, sentence: Sentence) -> dict[str, Any]:
    def labels(spans: list[Span]) -> str:
        return " ".join(span.label for span in spans) or "O"

    return {
        "file": sentence.document.source,
        "line": sentence.document.line_at(sentence.tokens[suspect.start].start),
        "sentence": suspect.sentence,
        "start": suspect.start,
        "end": suspect.end,
        "text": " ".join(sentence.words[suspect.start : suspect.end]),
        "kind": suspect.kind,
        "given": labels(suspect.given),
        "suggested": labels(suspect.suggested),
        "score": round(suspect.score, 6),
        "given_spans": [span._asdict() for span in suspect.given],
        "suggested_spans": [span._asdict() for span in suspect.suggested],
    }
