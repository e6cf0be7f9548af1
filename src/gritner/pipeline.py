"""Which steps a tagger has."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from gritner.document import Document
from gritner.errors import GritnerError, option
from gritner.knowledge.names import NameList, read_names
from gritner.language import EnglishOnlyNotice, text_language
from gritner.model.source import ModelSource
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.recognition.dates import DateRecogniser, keep_dates_whole
from gritner.recognition.model import ModelRecogniser
from gritner.recognition.names import NameMatcher
from gritner.recognition.step import Recogniser, RecognitionStep, ResolutionStep
from gritner.repairing.opening import open_repairer
from gritner.repairing.step import RepairStep
from gritner.settings import DEFAULT_MODEL, RepairSettings, TagSettings
from gritner.steps import Step
from gritner.tagger import Tagger
from gritner.words import RepairFunction


def model_tagger(
    source: ModelSource,
    settings: TagSettings,
    make_recogniser: Callable[[ModelSource, int], Recogniser] = ModelRecogniser,
    repair: RepairFunction | None = None,
) -> Tagger:
    """`repair` takes the place of the one that the settings ask for."""
    if source.manifest and not source.manifest.is_finished:
        log.warning(f"{source.name} is a checkpoint of a run that has not finished.")
    threads = settings.threads or usable_cores()
    steps: list[Step] = []
    if repair or (source.is_for_repaired_text if settings.repair is None else settings.repair):
        steps.append(RepairStep(repair or open_repairer(settings, source).read, threads))
    elif settings.kb is not None:
        raise GritnerError(
            f"A knowledge base serves repair, so {option('kb')} cannot go with {option('repair', False)}."
        )
    if source.name == DEFAULT_MODEL:
        steps.append(notice := EnglishOnlyNotice())
        if text_language(settings, source) != "en":
            notice.give()
    recognisers = [make_recogniser(source, threads)]
    if settings.dates:  # A whole date outranks the model's names, and a part of one does not.
        steps.insert(0, keep_dates_whole)
        language = text_language(settings, source)
        recognisers = [DateRecogniser(language, whole_only=True), *recognisers, DateRecogniser(language)]
    steps += map(RecognitionStep, recognisers)
    return Tagger([*steps, ResolutionStep(settings.min_confidence)], settings.scope)


def labelled_from_lists(
    documents: Iterable[Document], lists: list[NameList], repair: RepairSettings | None
) -> Iterator[Document]:
    """Plain labels, such as a person would give: on whole tokens, and with no confidence."""
    steps: list[Step] = [RecognitionStep(NameMatcher(read_names(lists))), ResolutionStep(whole_tokens=True)]
    if repair:
        steps.insert(0, RepairStep(open_repairer(repair).read))
    for document in Tagger(steps, repair.scope if repair else "document").pipe(documents):
        labels = [replace(one, confidence=None, normalized=None) for one in document.entities]
        yield replace(document, entities=labels, repairs=[])
