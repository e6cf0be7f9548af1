"""Drawing sentences to check by hand, and merging the corrections back."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from gritner.document import Document, Token, overlapping
from gritner.formats.base import Notes
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.formats.spans import in_order
from gritner.labels.pairing import as_task, pair_up
from gritner.progress import log
from gritner.training.corpus import Sentence, read_checked, sentences_in


def drawn(documents: Iterable[Document], n: int, seed: int, to: str | None) -> Iterator[Document]:
    """In their order: as one document, or as one each if the format `to` holds tasks."""
    sentences = sentences_in(documents, Notes())
    if len(sentences) < n:
        log.warning(f"There are only {len(sentences):,} sentences, so all are taken.")
    places = sorted(random.Random(seed).sample(range(len(sentences)), min(n, len(sentences))))
    if to in (None, "conll"):
        chosen = [sentences[place] for place in places]
        yield Document.from_tokens([one.words for one in chosen], [one.tags for one in chosen])
    else:
        yield from (as_task(sentences[place], place, "sample", to) for place in places)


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
