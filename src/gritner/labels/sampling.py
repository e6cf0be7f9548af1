"""Drawing sentences to check by hand, and merging the corrections back."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from gritner.document import Document, Token, overlapping
from gritner.formats.notes import Notes
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.formats.spans import in_order
from gritner.labels.choosing import chosen
from gritner.labels.pairing import RANDOM, Pairing, as_task, pair_up, picker_of, reported_pairing
from gritner.labels.settings import SampleSettings
from gritner.progress import log
from gritner.training.corpus import Sentence, TagSet, read_checked, sentences_in
from gritner.training.run import Data


def drawn(data: Data, settings: SampleSettings, language: str | None, to: str | None) -> Iterator[Document]:
    """In their order: as one document, or as one each if the format `to` holds tasks."""
    sentences, n = data.train, settings.n
    if sentences and (settings.useful or data.checked):
        picks = _picks(sentences, reported_pairing(sentences, data.checked), settings, language)
    else:
        places = random.Random(settings.seed).sample(range(len(sentences)), min(n, len(sentences)))
        picks = dict.fromkeys(places, RANDOM)
    if len(picks) < n:
        log.warning(f"There are only {len(picks):,} sentences to check, so all are taken.")
    if to in (None, "conll"):
        own = [sentences[place] for place in sorted(picks)]
        yield Document.from_tokens([one.words for one in own], [one.tags for one in own])
    else:
        yield from (as_task(sentences[place], place, picks[place], to) for place in sorted(picks))


def _picks(
    sentences: list[Sentence], pairing: Pairing, settings: SampleSettings, language: str | None
) -> dict[int, str]:
    known, pool, opinions = pairing.known(sentences), sentences + pairing.separate, None
    if settings.useful and TagSet.of(pool, *(one.tags for one in pairing.checked)).types:
        from gritner.labels.learner import Learner

        learner = Learner.of(sentences, known, settings.encoder, language, settings.seed)
        pool, opinions = learner.sentences, learner.opinions(known)
    if settings.useful and not opinions:
        log.info("No name is labelled yet, so this round is drawn at random.")
    pickers = {one: own.picked_by if own else picker_of(one) for one, own in known.items()}
    taken = {at: pickers[one] for at, one in enumerate(pool) if one in pickers}
    picks = chosen(pool, opinions, settings.n, taken, settings.seed)
    places = {sentence: place for place, sentence in enumerate(sentences)}
    return {places[pool[at]]: picked_by for at, picked_by in picks.items()}


def merged(documents: Iterable[Document], clean: LabelledInputs, reading: ReadOptions) -> Iterator[Document]:
    documents = list(documents)
    sentences = sentences_in(documents, Notes())
    checked = pair_up(sentences, read_checked(clean, reading), must_all_match=True).checked
    changed = [
        replace(sentences[at], tags=tags) for at, tags, _ in sorted(checked) if tags != sentences[at].tags
    ]
    log.info(f"Checked sentences: {len(checked):,}. Changed: {len(changed):,}.")
    by_document = {key: list(own) for key, own in groupby(changed, lambda one: id(one.document))}
    return (_relabelled(one, by_document.get(id(one), [])) for one in documents)


def _relabelled(document: Document, sentences: list[Sentence]) -> Document:
    places = [Token(one.tokens[0].start, one.tokens[-1].end) for one in sentences]
    entities = [one for one in document.entities if not places[overlapping(places, one.start, one.end)]]
    entities += [
        document.entity(one.tokens[start].start, one.tokens[end - 1].end, label)
        for one in sentences
        for start, end, label in one.spans
    ]
    return replace(document, entities=in_order(entities))
