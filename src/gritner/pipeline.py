"""Which steps a tagger has."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from gritner.document import Document
from gritner.errors import GritnerError, option
from gritner.knowledge.names import NameList, read_names, typed_lists
from gritner.language import LanguageNotice, LanguageStep, fixed_language
from gritner.model.source import ModelSource
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.recognition.dates import DateRecogniser, keep_dates_whole
from gritner.recognition.gliner import GlinerRecogniser
from gritner.recognition.model import ModelRecogniser
from gritner.recognition.names import CautiousMatcher, Entry, ExactMatcher, NameMatcher
from gritner.recognition.patterns import PatternRecogniser
from gritner.recognition.step import Recogniser, RecognitionStep, ResolutionStep
from gritner.repairing.by_language import repair_step
from gritner.repairing.step import RepairStep
from gritner.rewriting import rewritten
from gritner.settings import RepairSettings, TagSettings
from gritner.steps import Step, run_steps
from gritner.tagger import Tagger
from gritner.words import RepairFunction


def model_tagger(
    source: ModelSource,
    settings: TagSettings,
    make_recogniser: Callable[[ModelSource, int], Recogniser] | None = None,
    repair: RepairFunction | None = None,
) -> Tagger:
    """`repair` takes the place of the one that the settings ask for."""
    if source.manifest and not source.manifest.is_finished:
        log.warning(f"{source.name} is a checkpoint of a run that has not finished.")
    threads = settings.threads or usable_cores()
    own, is_repaired = _own_recognisers(settings), settings.repair
    steps: list[Step] = [LanguageStep(fixed_language(settings, source)), LanguageNotice(source)]
    if settings.dates:
        steps.append(keep_dates_whole)
    if repair or (source.is_for_repaired_text if is_repaired is None else is_repaired):
        steps.append(RepairStep(repair, threads) if repair else repair_step(settings, source, threads))
    elif settings.kb is not None:
        raise GritnerError(
            f"A knowledge base serves repair, so {option('kb')} cannot go with {option('repair', False)}."
        )
    usual = partial(GlinerRecogniser, types=settings.types) if settings.types else ModelRecogniser
    model = (make_recogniser or usual)(source, threads)
    recognisers: list[Recogniser] = [model]
    if settings.dates:  # A whole date outranks the model's names, and a part of one does not.
        recognisers = [DateRecogniser(whole_only=True), *recognisers, DateRecogniser()]
    steps += map(RecognitionStep, own + recognisers)
    return Tagger([*steps, ResolutionStep(settings.min_confidence)], settings.scope, model)


def _own_recognisers(settings: TagSettings) -> list[Recogniser]:
    """What the user describes outranks what the model finds."""
    matcher, lists = ExactMatcher if settings.exact else CautiousMatcher, typed_lists(settings.names)
    patterns = [PatternRecogniser.parse(one, settings.exact) for one in settings.pattern]
    return [*patterns, *([matcher(listed_entries(lists))] if lists else [])]


def listed_entries(lists: list[NameList]) -> Iterator[Entry]:
    """A table that has identifiers is read as an authority list, with its aliases."""
    if not lists:  # To import linking and Numba would slow every start.
        return
    from gritner.linking.authority_files import has_identifiers, read_records

    for label, path in lists:
        if has_identifiers(path):
            for record in read_records(path, None):
                spellings = (record.name, *record.aliases)
                yield from (Entry(label or "", one, record.name, record.ref) for one in spellings)
        else:
            yield from (Entry(label or "", name, name) for _, name in read_names([NameList(label, path)]))


def _repair_steps(settings: RepairSettings) -> list[Step]:
    return [LanguageStep(fixed_language(settings)), repair_step(settings, None, usable_cores())]


def repaired(documents: Iterable[Document], settings: RepairSettings) -> Iterator[Document]:
    """Each document with its text rewritten."""
    copies = (replace(document, repairs=[]) for document in documents)
    done = run_steps(_repair_steps(settings), copies, settings.scope, "Repairing")
    return (rewritten(document, document.repairs) for document in done)


def labelled_from_lists(
    documents: Iterable[Document], lists: list[NameList], repair: RepairSettings | None
) -> Iterator[Document]:
    """Plain labels, such as a person would give: on whole tokens, and with no confidence."""
    steps = _repair_steps(repair) if repair else []
    steps += [RecognitionStep(NameMatcher(listed_entries(lists))), ResolutionStep(whole_tokens=True)]
    for document in Tagger(steps, repair.scope if repair else "document").pipe(documents):
        labels = [replace(one, confidence=None, normalized=None) for one in document.entities]
        yield replace(document, entities=labels, repairs=[])
