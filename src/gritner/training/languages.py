"""The language of a run, and repair for a run in several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gritner.document import Document, Token
from gritner.knowledge.builtin import offered_languages
from gritner.language import LanguageStep, fixed_language
from gritner.language_id import detected_language
from gritner.model.files import LEXICON
from gritner.model.manifest import ModelManifest
from gritner.model.source import ModelSource
from gritner.parallel import batched
from gritner.progress import log
from gritner.repairing.adaptation import adapted_repairer
from gritner.repairing.by_language import repair_step
from gritner.settings import LanguageSettings, RepairSettings
from gritner.steps import Batch, Stretch
from gritner.training.corpus import Sentence
from gritner.words import Reading, RepairFunction, as_written

SAMPLES, SAMPLE_WORDS = 200, 60  # Fewer words of very noisy English are often taken for another language.
MAX_STRAY_SHARE = 0.1  # Of the samples, for a language that does not make the data mixed.


def run_language(
    settings: LanguageSettings, start: ModelSource | None, sentences: list[Sentence]
) -> str | None:
    """The one that is given, or the only one in the sentences. With none, it is detected for each text."""
    if fixed := fixed_language(settings, start):
        return fixed
    runs = list(batched(sentences, SAMPLE_WORDS, lambda sentence: len(sentence.tokens)))
    samples = runs[:: len(runs) // SAMPLES + 1]
    counts = Counter(
        detected_language(" ".join(one.text for one in run), run[0].document.language) for run in samples
    )
    found = [language for language, count in counts.most_common() if count > MAX_STRAY_SHARE * len(samples)]
    if found != ["en"]:
        log.info(f"Languages of the text: {', '.join(found) or 'many'}.")
    return found[0] if len(found) == 1 and found[0] in {"en", *offered_languages()} else None


def repair_of(folder: Path, manifest: ModelManifest) -> RepairFunction:
    """The one that tagging with this model will use."""
    if not manifest.repair:
        return as_written
    if manifest.language:
        return adapted_repairer(folder / LEXICON, ()).read
    steps = LanguageStep(None), repair_step(RepairSettings(), None, 1)

    def read(document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
        stretch = Stretch(replace(document, repairs=[]), [list(tokens) for tokens in sentences])
        for step in steps:
            step(Batch([stretch], []))
        return stretch.reading

    return read
