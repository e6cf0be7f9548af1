"""Runs whose targets are a model's own tags: for text that has no labels, or for types that it lacks."""

from dataclasses import asdict, replace
from itertools import chain

import numpy as np

from gritner.document import overlapping, split_tag
from gritner.errors import GritnerError, option
from gritner.formats.notes import Notes
from gritner.formats.options import Inputs, ReadOptions
from gritner.formats.reading import documents_in
from gritner.formats.spans import tag_tokens
from gritner.language import fixed_language
from gritner.model.source import ModelSource, find_encoder, public_name
from gritner.parallel import batched
from gritner.pipeline import model_tagger
from gritner.progress import log
from gritner.settings import DEFAULT_MODEL, RunSettings, TagSettings, TrainSettings
from gritner.tagger import Tagger
from gritner.training.corpus import Sentence, TagSet, as_documents, sentences_in, types_of, word_count
from gritner.training.languages import run_language
from gritner.training.recipe import ENCODERS, default_recipe, is_tagger
from gritner.training.run import Run, require_training
from gritner.words import RepairFunction

# For each minute allowed, the words that are read. A base-size teacher tags them in a fifth or half of it.
WORDS_A_MINUTE = {False: 12_000, True: 28_000}
SURE = 0.5  # Below this confidence, an entity's words teach nothing.


def hardening_run(teacher: ModelSource, text: Inputs, settings: RunSettings, reading: ReadOptions) -> Run:
    if settings.encoder and not settings.fast:
        raise GritnerError(
            f"{option('encoder')} names the small model's start, so it goes with {option('fast', True)}."
        )
    limit = settings.minutes * WORDS_A_MINUTE[settings.fast] if settings.minutes else float("inf")
    reading = replace(reading, language=fixed_language(settings, teacher), ignore_labels=True)
    sentences = _first_sentences(text, reading, limit)
    language = run_language(settings, teacher, sentences)
    require_training()
    source = find_encoder(settings.encoder or ENCODERS[True, language == "en"]) if settings.fast else teacher
    training = TrainSettings(
        **asdict(settings),
        without=["balance"],
        crf_rate=0.02 if settings.fast else 0.002,
        checkpoints=1,  # The best agreement with the teacher would be that of the least hardened model.
    )
    tag_set = TagSet(label for _, label in map(split_tag, teacher.tags) if label)

    def labeller(unlabelled: list[Sentence], repair: RepairFunction) -> np.ndarray:
        return _evidence(model_tagger(teacher, TagSettings(), repair=repair), unlabelled, tag_set)

    recipe = default_recipe(training, source, language, word_count(sentences))
    labels = f"model-labelled by {public_name(teacher.name)}"
    return Run(source, recipe, tag_set, sentences, [], settings.kb, labels, labeller)


def keeping_types(run: Run) -> Run:
    """The model that the run starts from labels its own types, in words that the data leaves unlabelled."""
    teacher, given = run.source, run.tag_set
    if not is_tagger(teacher):
        raise GritnerError(
            f"{teacher.name} has no types to keep. Give {option('keep_types', True)} a tagger as "
            f"{option('encoder')}, such as {DEFAULT_MODEL}."
        )
    kept = sorted({label for _, label in map(split_tag, teacher.tags) if label} - set(given.types))
    tag_set = TagSet([*given.types, *kept])

    def labeller(sentences: list[Sentence], repair: RepairFunction) -> np.ndarray:
        tags = tag_set.one_hot(chain.from_iterable(one.tags for one in sentences))
        taught = _evidence(model_tagger(teacher, TagSettings(), repair=repair), sentences, tag_set)
        return _beside(tags, taught, tag_set.classes(f"B-{label}" for label in kept))

    labels = f"as given, and {', '.join(kept)} model-labelled by {public_name(teacher.name)}"
    return replace(run, tag_set=tag_set, labeller=labeller, labels=labels) if kept else run


def _beside(given: np.ndarray, taught: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The given evidence, and the teacher's for its entities of a kept type that cross no given one."""
    tags, is_given = taught.argmax(axis=1), given[:, 0] == 0
    entities = np.cumsum(tags % 2)  # Each B starts the next.
    crossed = entities[is_given & (tags > 0)]
    is_kept = np.isin(types_of(tags), kept) & ~np.isin(entities, crossed)
    return np.where(is_kept[:, None], taught, given)


def _first_sentences(text: Inputs, reading: ReadOptions, limit: float) -> list[Sentence]:
    unread = chain.from_iterable(sentences_in([one], Notes()) for one in documents_in(text, reading))
    sentences = next(batched(unread, limit, lambda sentence: len(sentence.tokens)), [])
    if not sentences:
        raise GritnerError(f"There are no words in the text given as {option('text')}.")
    is_cut = " More would not fit in the time." if word_count(sentences) >= limit else ""
    log.info(f"Learning from {word_count(sentences):,} words.{is_cut}")
    return sentences


def _evidence(teacher: Tagger, sentences: list[Sentence], tag_set: TagSet) -> np.ndarray:
    """[tokens, tags], as `Crf.log_likelihood` takes it."""
    rows = []
    for document in teacher.pipe(as_documents(sentences)):
        unsure = [entity for entity in document.entities if (entity.confidence or 0) < SURE]
        for tokens, tags in tag_tokens(document.sentences or (), document.entities, Notes()):
            evidence = tag_set.one_hot(tags)
            for entity in unsure[overlapping(unsure, tokens[0].start, tokens[-1].end)]:
                evidence[overlapping(tokens, entity.start, entity.end)] += 1
            rows.append(evidence / evidence.max(axis=1, keepdims=True))
    return np.concatenate(rows)
