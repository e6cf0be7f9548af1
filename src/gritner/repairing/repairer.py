"""Reading a stretch of text as it was most likely meant."""

from collections.abc import Iterable, Sequence

import numpy as np

from gritner.document import Document, Token, overlapping
from gritner.knowledge.alphabet import OTHER
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import LOWER
from gritner.repairing.candidates import CandidateFinder
from gritner.repairing.caution import Choices, is_sure
from gritner.repairing.error_model import KINDS, ErrorModel
from gritner.repairing.estimation import ON_PAGES, TYPED, Estimate, Noise
from gritner.repairing.slots import SlotMaker
from gritner.repairing.spelling_out import spell_out
from gritner.segment import redivided
from gritner.words import Reading, as_written

GARBLED = 0.06  # OCR errors a character.


class Repairer:
    def __init__(self, lexicon: Lexicon, keep: Iterable[str] = (), expected: Noise | None = None) -> None:
        self.lexicon = lexicon
        self.errors = ErrorModel(lexicon)
        self.expected = expected
        self._keep = frozenset(word.casefold() for word in keep)
        self._slot_maker = SlotMaker(lexicon, self._keep)
        self._finder = CandidateFinder(lexicon.tables, self.errors.costs)

    def read(self, document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
        return self.read_with_estimate(document, sentences)[0]

    def read_with_estimate(
        self, document: Document, sentences: Sequence[Sequence[Token]]
    ) -> tuple[Reading, Estimate]:
        """The noise is estimated from these sentences alone, and nothing is learnt for later ones."""
        if document.sentences is not None:
            sentences = [redivided(document.text, tokens, self._keep) for tokens in sentences]
        expected = self.expected or (ON_PAGES if document.pages else TYPED)
        # Cutting damaged words apart is slow, so it waits until the text is known to need it.
        for is_garbled in [True] if _is_garbled(expected.rates) else [False, True]:
            layout = self._slot_maker.lay_out(document.text, sentences, is_garbled)
            candidates, counts = self._finder.find(layout.codes, layout.modes, layout.pieces)
            confidence = _confidences(document, layout.slots)
            evidence = self.errors.evidence_of_error(confidence)
            estimate = Estimate(
                self.lexicon.tables, self.errors, expected, layout, candidates, counts, evidence
            )
            if not _is_garbled(estimate.rates):
                break
        path, edges = _likeliest_path(layout.slots, estimate, candidates)
        chosen = candidates[estimate.lattice.candidate[edges]]
        written = candidates[(np.cumsum(counts) - counts)[layout.slots["spelling"][path]]]
        choices = Choices(written, chosen, estimate.posterior[edges], confidence[path])
        sure = is_sure(
            choices, self.lexicon.tables.forms, self.errors, estimate.rates.sum(), bool(document.pages)
        )
        reading = spell_out(document.text, self.lexicon, layout, layout.slots[path], choices, sure)
        reading.noise = float(estimate.rates.sum())
        codes = layout.codes[layout.slots["spelling"][path]]
        reading.foreign_words = int((codes[:, :2] == OTHER).all(axis=1).sum())  # In another script.
        for number in np.flatnonzero(estimate.foreign[:-1] > 0.5).tolist():
            tokens = sentences[number]
            reading.sentences[number] = as_written(document, [tokens]).sentences[0]
            reading.foreign_words += sum(word.text.islower() for word in reading.sentences[number])
            del reading.repairs[overlapping(reading.repairs, tokens[0].start, tokens[-1].end)]
        return reading, estimate


def _is_garbled(rates: np.ndarray) -> bool:
    return bool(rates[KINDS.index("ocr")] > GARBLED)


def _confidences(document: Document, slots: np.ndarray) -> np.ndarray:
    """The OCR engine's confidence in the word that each slot starts in, or NaN."""
    words = document.words[overlapping(document.words, slots["start"][1], slots["end"].max())]
    if not words:
        return np.full(len(slots), np.nan)
    confidence = np.array([word.confidence for word in words], float)
    inside = np.searchsorted([word.start for word in words], slots["start"], side="right") - 1
    return np.where((inside >= 0) & (slots["spelling"] > 0), confidence[inside], np.nan)


def _likeliest_path(
    slots: np.ndarray, estimate: Estimate, candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slots on it, and an edge for each.

    Whether a word has a capital is settled first, over all its candidates: that matters most to a tagger.
    """
    lattice, posterior = estimate.lattice, estimate.posterior
    shape = 2 * lattice.slot + (candidates["form"][lattice.candidate] != LOWER)
    merit = np.bincount(shape, posterior)[shape] + 1e-3 * posterior
    best = np.lexsort((-merit, lattice.slot))[np.searchsorted(lattice.slot, np.arange(len(slots)))]
    order = np.argsort(np.bincount(lattice.slot, posterior), kind="stable")
    leaving = dict(zip(slots["source"][order].tolist(), order.tolist(), strict=True))  # The likeliest stays.
    targets, path, node = slots["target"].tolist(), [], 0
    while node in leaving:
        path.append(leaving[node])
        node = targets[leaving[node]]
    return np.array(path), best[path]
