"""Fitting a lexicon and the error model to a whole noisy collection, by expectation maximisation."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

import numpy as np

from gritner.document import Document, Token
from gritner.errors import GritnerError, InputError, option
from gritner.knowledge.counting import with_text
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.word_counts import WordCounts
from gritner.repairing.error_model import KINDS, SYMBOLS
from gritner.repairing.estimation import TYPED, Noise
from gritner.repairing.repairer import Policy, Repairer
from gritner.repairing.step import RepairStep
from gritner.steps import Batch, run_steps
from gritner.storage import replacing
from gritner.words import Reading

NOISE = "noise.json"
ROUNDS = 2
WEIGHT, HALF = 0.3, 20_000  # The collection's largest weight in the prior, and its size at half of that.
LEAST = 2  # What was seen once may be a misreading.
CONFUSION_PRIOR = 3.0


def adapt(folder: Path, documents: Callable[[], Iterable[Document]]) -> None:
    """Rewrite the lexicon in this folder."""
    lexicon, noise = Lexicon(folder), None
    clean = lexicon.word_model()
    for _ in range(ROUNDS):
        repairer = Repairer(lexicon, expected=noise)
        counts, noise = _read_collection(repairer, documents())
        with replacing(folder) as draft:
            lexicon.save_with(with_text(clean, counts, WEIGHT, HALF, LEAST), draft)
            _save_noise(noise, repairer.errors.symbol_texts, draft)
        lexicon = Lexicon(folder)


def _read_collection(repairer: Repairer, documents: Iterable[Document]) -> tuple[WordCounts, Noise]:
    errors, counts, lock = repairer.errors, WordCounts(), Lock()
    edits, kinds, characters = np.zeros(SYMBOLS**2), np.zeros(len(KINDS)), np.zeros(1)

    def read(document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
        reading, estimate = repairer.read_with_estimate(document, sentences)
        noise = estimate.fit.noise
        with lock:
            edits[noise.edits] += noise.counts
            kinds[:] += noise.kind_counts
            characters[:] += noise.characters
        return reading

    def count(batch: Batch) -> None:
        for stretch in batch.stretches:
            counts.add([" ".join(words) for words in stretch.reading.texts])

    copies = (replace(document, repairs=[]) for document in documents)
    deque(run_steps([RepairStep(read), count], copies, "document", "Adapting"), maxlen=0)
    if not characters[0]:
        raise GritnerError(f"The files given to {option('adapt')} hold no words of this language.")
    rates = (kinds + 1000 * TYPED.rates) / (characters + 1000)
    expected = errors.chances @ rates * np.repeat(errors.exposure, SYMBOLS) * characters
    return counts.finish(), Noise(rates, (edits + CONFUSION_PRIOR) / (expected + CONFUSION_PRIOR))


def _save_noise(noise: Noise, texts: dict[int, str], folder: Path) -> None:
    """Edits are saved as characters, since their numbers change with the default OCR table."""
    confusions = [
        [texts[edit // SYMBOLS], texts[edit % SYMBOLS], round(float(noise.confusions[edit]), 3)]
        for edit in np.flatnonzero(abs(np.log(noise.confusions)) > 0.2).tolist()
        if edit // SYMBOLS in texts and edit % SYMBOLS in texts
    ]
    rates = dict(zip(KINDS, noise.rates.round(6).tolist(), strict=True))
    (folder / NOISE).write_text(json.dumps({"rates": rates, "confusions": confusions}), "utf-8")


def adapted_repairer(folder: Path, keep: Iterable[str], policy: Policy | None = None) -> Repairer:
    """A repairer for the lexicon in this folder, which expects the noise that it was adapted to, if any."""
    repairer = Repairer(Lexicon(folder), keep, policy=policy)
    if (folder / NOISE).exists():
        symbols = {text: symbol for symbol, text in repairer.errors.symbol_texts.items()}
        try:
            saved = json.loads((folder / NOISE).read_bytes())
            noise = Noise(np.array([float(saved["rates"][kind]) for kind in KINDS]))
            for meant, seen, factor in saved["confusions"]:
                if meant in symbols and seen in symbols:
                    noise.confusions[symbols[meant] * SYMBOLS + symbols[seen]] = factor
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(folder / NOISE, "the file is damaged; build the knowledge base again") from error
        repairer.expected = noise
    return repairer
