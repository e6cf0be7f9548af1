"""People's labels, brought to one convention. Where a set differs from it or is silent, it teaches nothing.

A sentence's `targets` are evidence, as `Crf.log_likelihood` takes it: a word may have several tags.
"""

import bz2
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import sources
from teaching import TAGS

import gritner
from gritner.document import Document, Span, tags_from_spans
from gritner.formats.notes import Notes
from gritner.linking.titles import is_particle, title_of
from gritner.training.corpus import Sentence, sentences_in

TYPES = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
TYPES |= dict.fromkeys(["product", "creative-work", "OTH", "HumanProd"], "MISC")
TYPES |= {f"{label}{kind}": "MISC" for label in ("PER", "LOC", "ORG", "OTH") for kind in ("deriv", "part")}
# Evidence for what a set does not say: MISC where it lacks that type, and a name that its labels left out.
UNLABELLED_MISC, OVERLOOKED = 0.7, 0.3
MAX_SENTENCE_WORDS = 45  # For a set that marks no sentences.
WIKINER_SENTENCES = {"en": 7000, "fr": 1500, "es": 1200, "it": 1200, "nl": 1500}
_FRENCH_TITLES = {"M", "MM", "Me"}  # Elsewhere these are initials.


def _columns(label: str) -> list[int]:
    return TAGS.numbers([f"B-{label}", f"I-{label}"]).tolist()


def _without_titles(words: list[str], span: Span, language: str) -> Span:
    """Mr. and Minister-President are no part of a name, unless they are all of it."""

    def is_title(word: str) -> bool:
        title = title_of(word)
        return bool(title and not title.is_also_a_name) or (
            language == "fr" and word.strip(".") in _FRENCH_TITLES
        )

    start = span.start
    for at in range(span.start, span.end - 1):
        after = next((one for one in range(at + 1, span.end) if words[one][0].isupper()), None)
        if after and at >= start and is_title(words[at]):
            start = after
    return span._replace(start=start)


def _converted(sentence: Sentence, language: str, has_misc: bool, has_titles: bool, is_patchy: bool) -> None:
    words, given = sentence.words, sentence.spans
    spans = [span._replace(label=TYPES.get(span.label, span.label)) for span in given]
    if has_titles:
        spans = [_without_titles(words, one, language) if one.label == "PER" else one for one in spans]
    sentence.tags = tags_from_spans([one for one in spans if one.label in TAGS.types], len(words))
    evidence = TAGS.one_hot(sentence.tags)
    is_outside = evidence[:, 0] == 1
    if not has_misc:
        is_word = np.array([any(map(str.isalpha, word)) for word in words])
        evidence[np.ix_(is_outside & is_word, _columns("MISC"))] = UNLABELLED_MISC
    if is_patchy:
        is_capital = np.array([word[0].isupper() for word in words])
        evidence[is_outside & is_capital] = evidence[is_outside & is_capital].clip(OVERLOOKED)
    for (start, end, label), original in zip(spans, given, strict=True):
        is_handle = words[start].startswith(("@", "http")) or words[start - 1 : start] == ["@"]
        if is_handle:
            evidence[start:end] *= OVERLOOKED
        if is_handle or original.label.endswith("part"):
            evidence[start:end, 0] = 1
        elif has_titles and label == "PER":  # The rest of an office may stand before or after the name.
            for at in range(start, end):
                evidence[at, _columns("PER")[0]] = max(
                    evidence[at, _columns("PER")[0]], evidence[at - 1, 0] * (at > start)
                )
                evidence[at, 0] = words[at].islower() and not is_particle(words[at])
    sentence.targets = evidence


def _labelled(
    documents: Iterable[Document],
    language: str,
    has_misc: bool = False,
    has_titles: bool = False,
    is_patchy: bool = False,
) -> list[Sentence]:
    sentences = sentences_in(documents, Notes())
    for sentence in sentences:
        sentence.document.language = language
        _converted(sentence, language, has_misc, has_titles, is_patchy)
    return sentences


def open_nationalities(sentences: list[Sentence], with_misc: list[Sentence]) -> None:
    """Some sets make a place of a word such as Colombian, which others show to be MISC."""
    counts = Counter(
        (one.words[start].lower(), label)
        for one in with_misc
        for start, end, label in one.spans
        if end == start + 1
    )
    for sentence in sentences:
        for start, end, label in sentence.spans:
            word = sentence.words[start].lower()
            if label != "MISC" and end == start + 1 and counts[word, "MISC"] > 2 * counts[word, label] + 1:
                sentence.targets[start] = TAGS.one_hot(["B-MISC"])[0]


def _europeana(path: Path) -> list[Document]:
    """Its files mark no sentences, and a few lines lack a tag."""
    sentences: list[list[list[str]]] = [[]]
    for row in map(str.split, path.read_text("utf-8").splitlines()):
        if len(row) != 2:
            continue
        last = sentences[-1]
        before = "".join(word for word, _ in last[-2:])
        has_ended = before.endswith(".") and before[-4:-1].islower() and row[0][0].isupper()
        if has_ended or (len(last) > MAX_SENTENCE_WORDS and row[1] == "O"):
            sentences.append([])
        sentences[-1].append(row)
    words, tags = ([[row[side] for row in one] for one in sentences] for side in (0, 1))
    return [Document.from_tokens(words, tags)]


def labelled_sets(work: Path) -> dict[str, list[Sentence]]:
    def read(source: sources.Source, *paths: str) -> list[Document]:
        return [one for path in paths for one in gritner.read(source.file(work, path))]

    def hipe(source: sources.Source, language: str, *splits: str) -> list[Sentence]:
        name = source.title.lower()
        paths = (f"data/v2.1/{name}/{language}/HIPE-2022-v2.1-{name}-{one}-{language}.tsv" for one in splits)
        return _labelled(read(source, *paths), language, has_titles=True)

    def europeana(language: str, library: str) -> list[Sentence]:
        name = f"enp_{language.upper()}.{library}.bio"
        documents = _europeana(sources.EUROPEANA.file(work, f"{name}/{name}"))
        return _labelled(documents, language, has_titles=True, is_patchy=True)

    def germeval(split: str) -> list[Sentence]:
        return _labelled(read(sources.GERMEVAL, f"corpora/germaner/NER-de-{split}.tsv"), "de", has_misc=True)

    def wikiner(language: str) -> list[Sentence]:
        """Its labels come from links, and are not always right."""
        with bz2.open(
            sources.WIKINER.file(work, f"input/Wikiner/aij-wikiner-{language}-wp3.bz2"),
            "rt",
            errors="replace",
        ) as file:
            lines = random.Random(1).sample(
                [line for line in file if line.strip()], WIKINER_SENTENCES[language]
            )
        rows = ([token.rsplit("|", 2) for token in line.split()] for line in lines)
        documents = (
            Document.from_tokens([[row[0] for row in one]], [[row[-1] for row in one]]) for one in rows
        )
        return _labelled(documents, language, has_misc=True, is_patchy=True)

    tweets = read(sources.TWEETS, "train_dev_test_conll/btc.train")
    wikigold = read(sources.WIKIGOLD, "data/wikigold/CONLL-format/data/wikigold.conll.txt")
    return {
        "uner": _labelled(read(sources.UNER_ENGLISH, "en_ewt-ud-train.iob2"), "en"),
        "uner dev": _labelled(read(sources.UNER_ENGLISH, "en_ewt-ud-dev.iob2"), "en"),
        "wnut": _labelled(read(sources.WNUT, "wnut17train.conll"), "en"),
        "wnut dev": _labelled(read(sources.WNUT, "emerging.dev.conll"), "en"),
        "tweets": _labelled(tweets, "en"),
        "wikigold": _labelled(wikigold, "en", has_misc=True),
        "germeval": germeval("train"),
        "germeval dev": germeval("dev"),
        "portuguese": _labelled(read(sources.UNER_PORTUGUESE, "pt_bosque-ud-train.iob2"), "pt"),
        "danish": _labelled(read(sources.UNER_DANISH, "da_ddt-ud-train.iob2"), "da"),
        "newseye de": hipe(sources.NEWSEYE, "de", "train", "dev", "dev2"),
        "newseye fr": hipe(sources.NEWSEYE, "fr", "train", "dev", "dev2"),
        "newseye sv": hipe(sources.NEWSEYE, "sv", "train"),
        "sonar": hipe(sources.SONAR, "de", "dev"),
        "europeana de": europeana("de", "sbb") + europeana("de", "lft"),
        "europeana fr": europeana("fr", "bnf"),
        "europeana nl": europeana("nl", "kb"),
    } | {f"wikiner {language}": wikiner(language) for language in WIKINER_SENTENCES}
