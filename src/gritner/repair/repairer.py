"""Reading a stretch of text as it was most likely meant."""

from collections.abc import Iterable, Sequence

import numpy as np

from gritner.document import Document, Repair, Token, overlapping
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repair.candidates import find_candidates
from gritner.repair.error_model import ErrorModel
from gritner.repair.estimation import Estimate, Noise
from gritner.repair.reading import Reading, Word
from gritner.repair.shortlist import CASELESS, FIXED
from gritner.repair.slots import Layout, SlotMaker, plain_letters

CASELESS_TEXT = 0.8  # In a text with fewer caseless sentences than this, they are headlines or a style.


class Repairer:
    def __init__(self, lexicon: Lexicon, keep: Iterable[str] = (), expected: Noise | None = None) -> None:
        self.lexicon = lexicon
        self.errors = ErrorModel(lexicon)
        self._expected = expected or Noise()
        self._slot_maker = SlotMaker(lexicon, frozenset(word.casefold() for word in keep))

    def read(self, document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
        return self.read_with_estimate(document, sentences)[0]

    def read_with_estimate(
        self, document: Document, sentences: Sequence[Sequence[Token]]
    ) -> tuple[Reading, Estimate]:
        """The noise is estimated from these sentences alone, and nothing is kept afterwards."""
        tables = self.lexicon.tables
        layout = self._slot_maker.lay_out(document.text, sentences)
        candidates, counts = find_candidates(tables, self.errors.costs, layout.codes, layout.modes)
        evidence = self.errors.evidence_of_error(_confidences(document, layout.slots))
        estimate = Estimate(tables, self.errors, self._expected, layout, candidates, counts, evidence)
        slots, edges = _choose(layout.slots, estimate, candidates)
        chosen = candidates[estimate.lattice.candidate[edges]]
        reading = self._spell_out(document.text, layout, slots, chosen)
        for number in np.flatnonzero(estimate.foreign[:-1] > 0.5).tolist():
            tokens = sentences[number]
            reading.sentences[number] = Reading.as_written(document.text, [tokens]).sentences[0]
            reading.foreign_words += len(tokens)
            if tokens:
                del reading.repairs[overlapping(reading.repairs, tokens[0].start, tokens[-1].end)]
        return reading, estimate

    def _spell_out(self, text: str, layout: Layout, slots: np.ndarray, chosen: np.ndarray) -> Reading:
        modes = layout.modes[slots["spelling"]]
        is_edited = chosen["edits"][:, 0] != 0
        is_known = chosen["word"] > UNKNOWN
        small = self.lexicon.tables.forms[chosen["word"], LOWER]
        has_names = bool((is_known & (chosen["form"] != LOWER) & (small < 0.2)).any())
        # With no name to show it, small letters throughout are a style, not a loss.
        lost_case = layout.caseless_share >= CASELESS_TEXT and (
            has_names or not text[slots["start"][1] : slots["end"][-2]].islower()
        )
        reading = Reading([])
        columns = (
            slots,
            modes,
            self.lexicon.alphabet.decode(chosen["meant"]),
            is_edited,
            chosen["is_guess"],
            chosen["form"],
        )
        for slot, mode, meant, edited, is_guess, form in zip(
            *(c if isinstance(c, list) else c.tolist() for c in columns), strict=True
        ):
            _, _, spelling, start, end, _, glued, lost_space = slot
            if not spelling:
                reading.sentences.append(words := [])
                continue
            written = shown = word = text[start:end]
            if mode != FIXED:
                seen = layout.spellings[spelling]
                word = meant if edited else seen if mode != CASELESS else _recased(seen, meant, form)
                if (edited and is_guess) or (edited and 2 * sum(map(str.isdigit, seen)) >= len(seen)):
                    shown = written
                elif mode == CASELESS and not lost_case:
                    shown = (
                        word.lower()
                        if written.islower()
                        else word.upper()
                        if edited or written.isupper()
                        else written
                    )
                else:
                    shown = word
                if (
                    not written.isascii()
                    and shown == plain_letters(written)
                    and "ſ" not in written
                    and not edited
                ):
                    shown = written
            if lost_space and (written[0].isalpha() or written[0] == "("):
                shown = f" {shown}"
            if shown != written:
                reading.repairs.append(Repair(start, end, shown))
            if glued:
                words[-1] = Word(words[-1].start, end, words[-1].text + word)
            else:
                words.append(Word(start, end, word))
        reading.sentences.pop()
        return reading


def _recased(seen: str, meant: str, form: int) -> str:
    """`seen` with the capitals of `meant`, which may lack characters that the alphabet does not have."""
    if form == LOWER:
        return seen
    return "".join(
        letter.upper() if model.isupper() else letter for letter, model in zip(seen, meant, strict=True)
    )


def _confidences(document: Document, slots: np.ndarray) -> np.ndarray:
    """The OCR engine's confidence in the word that each slot starts in, or NaN."""
    words = document.words[overlapping(document.words, slots["start"][1], slots["end"].max())]
    if not words:
        return np.full(len(slots), np.nan)
    confidence = np.array([word.confidence for word in words], float)
    inside = np.searchsorted([word.start for word in words], slots["start"], side="right") - 1
    return np.where((inside >= 0) & (slots["spelling"] > 0), confidence[inside], np.nan)


def _choose(slots: np.ndarray, estimate: Estimate, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest path of slots, and an edge for each.

    Whether a word has a capital is settled first, over all its candidates: that matters most to a tagger.
    """
    lattice, posterior = estimate.lattice, estimate.posterior
    shape = 2 * lattice.slot + (candidates["form"][lattice.candidate] != LOWER)
    merit = np.bincount(shape, posterior)[shape] + 1e-3 * posterior
    best = np.lexsort((-merit, lattice.slot))[np.searchsorted(lattice.slot, np.arange(len(slots)))]
    mass = np.bincount(lattice.slot, posterior)
    leaving = {}  # The likeliest slot comes last, and so stays.
    order = np.argsort(mass, kind="stable")
    leaving = dict(zip(slots["source"][order].tolist(), order.tolist(), strict=True))
    targets, path, node = slots["target"].tolist(), [], 0
    while node in leaving:
        path.append(leaving[node])
        node = targets[leaving[node]]
    return slots[path], best[path]
