"""Reading a stretch of text as it was most likely meant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gritner.document import Document, Token, overlapping
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import TITLE
from gritner.model.masked import MaskedLanguageModel
from gritner.repairing.beam_search import BeamSearch
from gritner.repairing.candidates import NEIGHBOUR_LOG_PRIOR, CandidateFinder
from gritner.repairing.chooser import MIN_CONFIDENCE, chance_of, choose, fitted_chooser
from gritner.repairing.error_model import KINDS, ErrorModel
from gritner.repairing.estimation import ON_PAGES, TYPED, Estimate, Noise
from gritner.repairing.features import Features, describe
from gritner.repairing.proposals import KEEP, RECASE, RESPELL, UNWRAP, Proposals, propose
from gritner.repairing.slots import Layout, SlotMaker, Words
from gritner.repairing.spelling_out import spell_out
from gritner.segment import redivided
from gritner.words import Passage, Reading, as_written

# OCR errors a character, past which it pays to try joining damaged words, and then cutting them apart too.
SCANNED, GARBLED = 0.0035, 0.03
# Where some fit has changed over 0.1% of correct words, by `benchmarks/real_repair.py languages`.
UNRELIABLE = {"fa", "fil", "he", "hu", "is", "lt", "ms", "sk", "tr", "vi"}
_TELLING_KINDS = [KINDS.index(kind) for kind in ("uniform", "ocr", "spacing")]


@dataclass(frozen=True)
class Policy:
    """How far repair may go."""

    min_confidence: float | None = None  # Of a shown repair.
    case_only: bool = False
    language_model: MaskedLanguageModel | None = None


class Analysis(NamedTuple):
    """All that is known of a stretch before anything is chosen."""

    layout: Layout
    estimate: Estimate
    proposals: Proposals
    features: Features

    @property
    def span(self) -> tuple[int, int]:
        words = self.layout.words
        return int(words["start"][1]), int(words["end"].max())


class _Trial(NamedTuple):
    text: str
    words: Words
    expected: Noise
    damage: tuple[bool, bool]  # As `damage_of` gives it.


class Repairer:
    def __init__(
        self,
        lexicon: Lexicon,
        keep: Iterable[str] = (),
        expected: Noise | None = None,
        policy: Policy | None = None,
    ) -> None:
        self.lexicon = lexicon
        self.errors = ErrorModel(lexicon)
        self.expected = expected
        self.policy = policy or Policy()
        self._keep = frozenset(word.casefold() for word in keep)
        search = BeamSearch(lexicon, self.errors)
        self._slot_maker = SlotMaker(lexicon, self._keep, search)
        self._finder = CandidateFinder(lexicon.tables, self.errors.costs, search)

    def read(self, document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
        return self.read_with_estimate(document, sentences)[0]

    def read_all(self, passages: Sequence[Passage]) -> list[Reading]:
        """Each is read as if it were alone."""
        return [reading for reading, _ in self._read(passages)]

    def read_with_estimate(
        self, document: Document, sentences: Sequence[Sequence[Token]]
    ) -> tuple[Reading, Estimate]:
        """The noise is estimated from these sentences alone, and nothing is learnt for later ones."""
        return self._read([(document, sentences)])[0]

    def analyse(self, document: Document, sentences: Sequence[Sequence[Token]]) -> Analysis:
        return self._analyse([(document, sentences)])[0]

    def _read(self, passages: Sequence[Passage]) -> list[tuple[Reading, Estimate]]:
        """Short texts go through each stage together, while the processor has its code and tables at hand."""
        passages = [(document, self._divided(document, sentences)) for document, sentences in passages]
        analyses = self._analyse(passages)
        choices = [self._choice(document, one) for (document, _), one in zip(passages, analyses, strict=True)]
        return [
            (self._reading(*passage, analysis, choice), analysis.estimate)
            for passage, analysis, choice in zip(passages, analyses, choices, strict=True)
        ]

    def _divided(self, document: Document, sentences: Sequence[Sequence[Token]]) -> Sequence[Sequence[Token]]:
        if document.sentences is None:
            return sentences
        return [redivided(document.text, tokens, self._keep) for tokens in sentences]

    def _analyse(self, passages: Sequence[Passage]) -> list[Analysis]:
        trials = []
        for document, sentences in passages:
            expected = self.expected or (ON_PAGES if document.pages else TYPED)
            words = self._slot_maker.words(document.text, sentences)
            trials.append(_Trial(document.text, words, expected, damage_of(expected.rates)))
        # Joining and cutting damaged words is slow, so it waits until the text is known to need it.
        fitted = []
        for trial, (layout, estimate) in zip(trials, self._fit(trials), strict=True):
            if (damage := damage_of(estimate.rates)) > trial.damage:
                [(layout, estimate)] = self._fit([trial._replace(damage=damage)])
            fitted.append((trial.text, layout, estimate))
        proposed = [propose(text, self.lexicon, layout, estimate) for text, layout, estimate in fitted]
        analyses = []
        for (text, layout, estimate), proposals in zip(fitted, proposed, strict=True):
            features = describe(text, self.lexicon, self.errors, layout, estimate, proposals)
            analyses.append(Analysis(layout, estimate, proposals, features))
        return analyses

    def _fit(self, trials: list[_Trial]) -> list[tuple[Layout, Estimate]]:
        layouts = [self._slot_maker.lay_out(one.text, one.words, *one.damage) for one in trials]
        found = self._finder.find(layouts, [one.damage[0] for one in trials])
        fitted = []
        for trial, layout, (candidates, counts) in zip(trials, layouts, found, strict=True):
            self._vouch_for_kept(layout, candidates, counts)
            estimate = Estimate(self.lexicon.tables, self.errors, trial.expected, layout, candidates, counts)
            fitted.append((layout, estimate))
        return fitted

    def _choice(self, document: Document, analysis: Analysis) -> tuple[np.ndarray, ...]:
        """The chosen proposals, their chances, whether each is shown, and the log odds of a capital."""
        least = self.policy.min_confidence
        default = np.inf if self.lexicon.language in UNRELIABLE else MIN_CONFIDENCE
        least_for_case, least = (0.0, default) if least is None else (least, least)
        chosen, chances, numbers = choose(analysis.proposals, self._chances(document, analysis), least)
        is_keep = chosen["kind"] == KEEP
        chances = np.where(is_keep, chosen["case_chance"], chances)
        is_shown = chances >= np.where(is_keep, least_for_case, least)
        return chosen, chances, is_shown, fitted_chooser().capitals(analysis.features, numbers)

    def _reading(
        self,
        document: Document,
        sentences: Sequence[Sequence[Token]],
        analysis: Analysis,
        choice: tuple[np.ndarray, ...],
    ) -> Reading:
        reading = spell_out(document.text, self.lexicon, analysis.layout, analysis.estimate, *choice)
        reading.noise = analysis.estimate.rate
        for number in (analysis.estimate.foreign > 0.5).nonzero()[0].tolist():
            tokens = sentences[number]
            reading.sentences[number] = as_written(document, [tokens]).sentences[0]
            del reading.repairs[overlapping(reading.repairs, tokens[0].start, tokens[-1].end)]
        return reading

    def _vouch_for_kept(self, layout: Layout, candidates: np.ndarray, counts: np.ndarray) -> None:
        """The user has said that these are words, however they are spelt."""
        if self._keep:
            kept = (np.cumsum(counts) - counts)[
                [word.casefold() in self._keep for word, _, _ in layout.spellings]
            ]
            candidates["log_prior"][kept] = candidates["log_prior"][kept].clip(NEIGHBOUR_LOG_PRIOR)

    def _chances(self, document: Document, analysis: Analysis) -> np.ndarray:
        rows = analysis.proposals.rows
        if not len(rows):
            return np.zeros(0)
        model = None if self.policy.case_only else self.policy.language_model
        log_odds = fitted_chooser().log_odds(
            document.text, analysis.span, analysis.proposals, analysis.features, model
        )
        if document.words:
            evidence = self.errors.evidence_of_error(_confidences(document, analysis.layout.words))[
                rows["first"]
            ]
            log_odds += np.select([rows["kind"] == KEEP, rows["kind"] == UNWRAP], [-evidence, 0], evidence)
        if document.pages:  # The chooser cannot tell that this is print, where an odd name is the printer's.
            features = analysis.features
            is_name = (features["written_form"] == TITLE) & (rows["kind"] == RESPELL)
            log_odds += is_name * features["ocr_over_spelling"].clip(max=0)
        chances = chance_of(log_odds)
        if self.policy.case_only:
            chances[~np.isin(rows["kind"], [KEEP, RECASE])] = -1
        return chances


def damage_of(rates: np.ndarray) -> tuple[bool, bool]:
    """Whether the text is scanned, and whether it is garbled too. Heavy typos also pass for a little OCR."""
    uniform, ocr, spacing = map(rates.item, _TELLING_KINDS)
    is_scanned = ocr + spacing > max(SCANNED, uniform / 2)
    return is_scanned, is_scanned and ocr > GARBLED


def _confidences(document: Document, slots: np.ndarray) -> np.ndarray:
    """The OCR engine's confidence in the word that each slot starts in, or NaN."""
    words = document.words[overlapping(document.words, slots["start"][1], slots["end"].max())]
    if not words:
        return np.full(len(slots), np.nan)
    confidence = np.array([word.confidence for word in words], float)
    inside = np.searchsorted([word.start for word in words], slots["start"], side="right") - 1
    return np.where((inside >= 0) & (slots["spelling"] > 0), confidence[inside], np.nan)
