"""English Wikipedia: plain text, and sentences about firms and clubs that a model of news labels."""

import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from encoded import TAGS

import gritner
from gritner.document import Document, overlapping
from gritner.formats.notes import Notes
from gritner.model.source import NEWS_MODEL
from gritner.parallel import batched
from gritner.storage import replacing
from gritner.training.corpus import Sentence, sentences_in

SURE = 0.7
_REPORTING = re.compile(r"\b(?:season|match|company|acquired|election|government)\b")


@cache
def _articles(path: Path) -> list[Document]:
    articles = list(gritner.read(path))
    random.Random(0).shuffle(articles)
    return articles


def openings(path: Path) -> Iterator[str]:
    """Names are densest there."""
    return (article.text[:1500].rpartition(". ")[0] + "." for article in _articles(path))


def _bodies(path: Path) -> Iterator[Document]:
    for article in _articles(path)[::-1]:
        sentences = [one.words for one in sentences_in([Document(article.text[:2500])], Notes())[2:-1]]
        dense = [one for one in sentences if len(one) < 32 and sum(word.istitle() for word in one) > 2]
        if dense and _REPORTING.search(article.text[:2500]):
            yield Document.from_tokens(dense[:6], language="en")


def _labelled(documents: list[Document]) -> Iterator[list[tuple[list[str], list[str]]]]:
    for document in gritner.load(NEWS_MODEL).pipe(documents):
        unsure = [one for one in document.entities if one.confidence < SURE]
        yield [
            (one.words, one.tags)
            for one in sentences_in([document], Notes())
            if "B-ORG" in one.tags
            and not unsure[overlapping(unsure, one.tokens[0].start, one.tokens[-1].end)]
        ]


def reports(path: Path, words: int, work: Path) -> list[Sentence]:
    """Of so many words from the bodies of articles, the sentences in which the news model is sure of an ORG.

    People's open labels have few firms and clubs, and fewer that go by a town's name.
    """
    saved = work / "labels" / "reports.json"
    if not saved.exists():
        saved.parent.mkdir(parents=True, exist_ok=True)
        documents = next(batched(_bodies(path), words, lambda one: sum(map(len, one.sentences))))
        with replacing(saved) as draft:
            draft.write_text(json.dumps(list(_labelled(documents))))
    rows = filter(None, json.loads(saved.read_text()))
    sentences = sentences_in(
        (Document.from_tokens(*zip(*one, strict=True), language="en") for one in rows), Notes()
    )
    for sentence in sentences:
        sentence.targets = TAGS.one_hot(sentence.tags)
    return sentences
