"""English text that two open models label. Where they disagree, the student may choose either's tag."""

import json
import random
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import conllu
import numpy as np
import sources
from peers import spacy_tagged

import gritner
from gritner.document import Document, overlapping
from gritner.formats.notes import Notes
from gritner.parallel import batched
from gritner.storage import replacing
from gritner.tagger import Tagger
from gritner.training.corpus import Sentence, TagSet, sentences_in

TAGS = TagSet(["PER", "LOC", "ORG", "MISC"])
OPEN_GENRES = ("news", "interview", "speech", "vlog", "conversation", "voyage")
PLAIN_SHARE = 0.2  # Of sentences with no sign of a name, those that are kept.
MISSED = 0.2  # The evidence for O on a proper noun that one teacher takes for a name.
SAVED_WORDS = 20_000
SURE = 0.7
_REPORTING = re.compile(r"\b(?:season|match|company|acquired|election|government)\b")


def _document(sentences: list[list[str]], proper: list[list[bool]] | None = None) -> Document:
    return Document.from_tokens(sentences, language="en", meta={"proper": proper})


def _may_name(words: list[str]) -> bool:
    return any(word[0].isupper() and word != "I" for word in words[1:])


def _treebank(source: sources.Source, work: Path, names: list[str]) -> Iterator[Document]:
    rng = random.Random(0)
    for name in rng.sample(names, len(names)):
        words, proper = [], []
        for tree in conllu.parse(source.file(work, f"not-to-release/sources/{name}").read_text("utf-8")):
            tokens = [token for token in tree if isinstance(token["id"], int)]
            if any(token["upos"] == "PROPN" for token in tokens) or rng.random() < PLAIN_SHARE:
                words.append([token["form"] for token in tokens])
                proper.append([token["upos"] == "PROPN" for token in tokens])
        if words:
            yield _document(words, proper)


def _train_files(source: sources.Source, work: Path) -> list[str]:
    return source.file(work, "not-to-release/file-lists/files.train").read_text().split()


def web_text(work: Path) -> Iterator[Document]:
    return _treebank(sources.WEB_TREEBANK, work, _train_files(sources.WEB_TREEBANK, work))


def news_and_speech(work: Path) -> Iterator[Document]:
    names = [f"{one}.conllu" for one in _train_files(sources.GUM, work) if one.split("_")[1] in OPEN_GENRES]
    return _treebank(sources.GUM, work, names)


def novels(work: Path) -> Iterator[Document]:
    for name in sources.LITBANK.names_in(work, "entities/tsv"):
        blocks = sources.LITBANK.file(work, f"entities/tsv/{name}").read_text("utf-8").strip().split("\n\n")
        sentences = ([row.split("\t")[0] for row in block.strip().split("\n")] for block in blocks)
        if kept := [words for words in sentences if _may_name(words) and len(words) < 40][:12]:
            yield _document(kept)


@cache
def _articles(path: Path) -> list[Document]:
    articles = list(gritner.read(path))
    random.Random(0).shuffle(articles)
    return articles


def wikipedia(path: Path) -> Iterator[Document]:
    """The openings of articles, where names are densest."""
    for article in _articles(path):
        sentences = sentences_in([Document(article.text[:900])], Notes())[:-1]
        if kept := [one.words for one in sentences if _may_name(one.words) and len(one.words) < 45]:
            yield _document(kept)


def reports(path: Path, words: int, work: Path) -> list[Sentence]:
    """Of so many words from the bodies of articles, the sentences in which the news model is sure of an ORG.

    People's open labels have few firms and clubs, and fewer that go by a town's name.
    """

    def bodies() -> Iterator[Document]:
        for article in _articles(path)[::-1]:
            sentences = [one.words for one in sentences_in([Document(article.text[:2500])], Notes())[2:-1]]
            dense = [one for one in sentences if len(one) < 32 and sum(word.istitle() for word in one) > 2]
            if dense and _REPORTING.search(article.text[:2500]):
                yield _document(dense[:6])

    def labelled(documents: list[Document]) -> list[list[tuple[list[str], list[str]]]]:
        kept = []
        for document in _news_tagger().pipe(documents):
            unsure = [one for one in document.entities if one.confidence < SURE]
            own = sentences_in([document], Notes())
            sure = (
                one for one in own if not unsure[overlapping(unsure, one.tokens[0].start, one.tokens[-1].end)]
            )
            kept.append([(one.words, one.tags) for one in sure if "B-ORG" in one.tags])
        return kept

    documents = next(batched(bodies(), words, lambda one: sum(map(len, one.sentences))))
    rows = _cached(work / "labels" / "reports.json", labelled, documents)
    sentences = sentences_in(
        (Document.from_tokens(*zip(*one, strict=True), language="en") for one in rows if one), Notes()
    )
    for sentence in sentences:
        sentence.targets = TAGS.one_hot(sentence.tags)
    return sentences


@cache
def _news_tagger() -> Tagger:
    return gritner.load("dslim/bert-base-NER")


def _news_tags(documents: list[Document]) -> list[list[str]]:
    return [one.tags for one in sentences_in(_news_tagger().pipe(documents), Notes())]


@cache
def _web_tagger():
    import spacy

    little_overlap = {"components.transformer.model.with_spans.stride": 136}  # Its windows are 144 long.
    return spacy.load("en_core_web_trf", enable=["transformer", "ner"], config=little_overlap)


def _web_tags(documents: list[Document]) -> list[list[str]]:
    tagged = spacy_tagged(_web_tagger(), documents, batch_size=4)
    return [one.tags for one in sentences_in(tagged, Notes())]


def _cached(path: Path, teacher: Callable[[list[Document]], list], documents: list[Document]) -> list:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(teacher(documents)))
        print(f"Labelled {path.stem}.", flush=True)
    return json.loads(path.read_text())


def taught(name: str, documents: Iterator[Document], words: int, work: Path) -> list[Sentence]:
    """About so many words of the documents. A run that was stopped goes on from its saved labels."""
    sentences = []
    parts = batched(documents, SAVED_WORDS, lambda one: sum(map(len, one.sentences)))
    for number, part in zip(range(-(-words // SAVED_WORDS)), parts, strict=False):
        news, web = (
            _cached(work / "labels" / f"{name}-{number}{teacher.__name__}.json", teacher, part)
            for teacher in (_news_tags, _web_tags)
        )
        proper = [row for one in part for row in one.meta["proper"] or [None] * len(one.sentences)]
        for sentence, *rest in zip(sentences_in(part, Notes()), news, web, proper, strict=True):
            sentence.tags, sentence.targets = rest[0], _evidence(sentence.words, *rest)
            sentences.append(sentence)
    return sentences


def _evidence(words: list[str], news: list[str], web: list[str], proper: list[bool] | None) -> np.ndarray:
    evidence = np.maximum(TAGS.one_hot(news), TAGS.one_hot(web))
    if proper:  # People marked these, so they show names that the teachers missed.
        is_proper, is_named = np.array(proper), evidence[:, 1:].any(axis=1)
        evidence[is_proper & is_named, 0] *= MISSED
        evidence[is_proper & ~is_named & np.array([word.islower() for word in words])] = 1
    return evidence
