"""Making a model robust, or small, with no labels."""

import time
from itertools import chain
from typing import Any

import numpy as np

from gritner.api.labelled import require_training
from gritner.api.tagging import make_tagger
from gritner.api.training import depths, language_of
from gritner.document import split_tag
from gritner.errors import GritnerError, check_positive
from gritner.formats import Inputs, read
from gritner.formats.base import Notes
from gritner.model.source import DEFAULT_MODEL, find_encoder, find_model
from gritner.parallel import batched
from gritner.progress import log
from gritner.repair.reading import Reader
from gritner.storage import StrPath
from gritner.training import recipe as recipes
from gritner.training.checkpoints import check_output
from gritner.training.corpus import Sentence, TagSet, hold_out, sentences_in, word_count
from gritner.training.recipe import Recipe
from gritner.training.teaching import taught_evidence

# For each minute allowed, the words that are read. A base-size teacher tags them in a fifth or half of it.
WORDS_A_MINUTE = {False: 12_000, True: 28_000}


def harden(
    model: StrPath | None = None,
    *,
    text: Inputs,
    output: StrPath,
    kb: StrPath | None = None,
    fast: bool = False,
    encoder: StrPath | None = None,
    minutes: float | None = None,
    epochs: float | None = None,
    seed: int = 0,
    language: str | None = None,
    from_: str | None = None,
    lines: bool = False,
) -> dict[str, Any]:
    """The model tags the text, and learns those tags from corrupted, repaired copies of it.

    With `fast`, a small model learns them instead; `encoder` then names where that one starts from.
    """
    started = time.monotonic()
    check_positive(minutes=minutes, epochs=epochs)
    if encoder and not fast:
        raise GritnerError("--encoder names the small model's start, so it goes with --fast.")
    check_output(output)
    teacher = find_model(model or DEFAULT_MODEL)
    language = language_of(language or teacher.manifest.get("language"), kb)
    documents = read(text, from_=from_, lines=lines, language=language, ignore_labels=True)
    unread = chain.from_iterable(sentences_in([document], Notes()) for document in documents)
    limit = minutes * WORDS_A_MINUTE[fast] if minutes else float("inf")
    sentences = next(batched(unread, limit, lambda sentence: len(sentence.tokens)), [])
    if not sentences:
        raise GritnerError("There are no words in the text given as --text.")
    is_cut = " More would not fit in the time." if word_count(sentences) >= limit else ""
    log.info(f"Learning from {word_count(sentences):,} words.{is_cut}")

    require_training()
    from gritner.training.fitting import Run, fit

    source = find_encoder(encoder or recipes.ENCODERS[True, language == "en"]) if fast else teacher
    tag_set = TagSet(label for _, label in map(split_tag, teacher.tags) if label)
    recipe = Recipe(
        recipes.public_name(source.name),
        *depths(source, fast, is_paper=False),
        parts=tuple(part for part in recipes.PARTS if part != "balance"),
        typos=recipes.TYPOS,
        epochs=epochs or recipes.default_epochs(word_count(sentences), fast, minutes is not None),
        minutes=minutes,
        learning_rate=recipes.default_rate(source),
        crf_rate=0.02 if fast else 0.002,
        seed=seed,
        language=language,
        checkpoints=1,  # The best agreement with the teacher would be that of the least hardened model.
    )

    def labeller(unlabelled: list[Sentence], read: Reader) -> np.ndarray:
        return taught_evidence(make_tagger(teacher, read), unlabelled, tag_set)

    labels = f"model-labelled by {recipes.public_name(teacher.name)}; scores are agreement with it"
    return fit(Run(source, recipe, tag_set, *hold_out(sentences), kb, labels, labeller), output, started)
