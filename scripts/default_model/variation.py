"""Labelled sentences as other people might have written, typed or scanned them."""

import random
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import names
import numpy as np
from teaching import TAGS

from gritner.document import Document, Span, Token, spans_from_tags, tags_from_spans
from gritner.noise.ocr import recognise_lazily
from gritner.noise.relabelling import carry_spans
from gritner.noise.typos import add_typos, alphabet_of
from gritner.training.corpus import Sentence

MAX_TYPOS = 0.25
SURE = 0.85  # The share of a word's evidence that one tag must have.
TITLES = {
    "en": "Mr. Mr. Mrs. Miss Ms Dr. Sir Capt. Col. Gen. Rev. Lord Senator President Judge",
    "de": "Herr Herrn Hr. Frau Dr. Prof. Graf General Oberst Pfarrer",
    "fr": "M. M. Mme Mlle Dr Me",
}
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"


class Line(NamedTuple):
    words: list[str]
    evidence: np.ndarray

    @classmethod
    def tagged(cls, words: list[str], label: str | None = None) -> "Line":
        spans = [Span(0, len(words), label)] if label else []
        return cls(words, TAGS.one_hot(tags_from_spans(spans, len(words))))

    @classmethod
    def joined(cls, parts: list["Line"]) -> "Line":
        return cls([word for one in parts for word in one.words], np.vstack([one.evidence for one in parts]))

    @property
    def tags(self) -> list[str]:
        return [TAGS.tags[number] for number in self.evidence.argmax(axis=1)]

    @property
    def sure_spans(self) -> list[Span]:
        is_sure = self.evidence.max(axis=1) > SURE * self.evidence.sum(axis=1)
        return [span for span in spans_from_tags(self.tags) if is_sure[span.start : span.end].all()]

    def part(self, start: int, end: int | None = None) -> "Line":
        return Line(self.words[start:end], self.evidence[start:end])


def passage(lines: list[Line], language: str) -> list[Sentence]:
    document = Document.from_tokens([line.words for line in lines], language=language)
    return [
        Sentence(document, tokens, line.tags, line.evidence)
        for tokens, line in zip(document.sentences, lines, strict=True)
    ]


def as_written(sentences: list[Sentence]) -> list[Sentence]:
    """As a document of their own, with their spacing and line ends."""
    text, placed = "", []
    for sentence in sentences:
        first, last = sentence.tokens[0].start, sentence.tokens[-1].end
        placed.append(
            [Token(start + len(text) - first, end + len(text) - first) for start, end in sentence.tokens]
        )
        text += sentence.document.text[first:last] + "\n"
    document = Document(text, sentences=placed, language=sentences[0].document.language)
    return [
        Sentence(document, tokens, one.tags, one.targets)
        for tokens, one in zip(placed, sentences, strict=True)
    ]


def lower_case(line: Line, _: random.Random) -> Line:
    return line._replace(words=[word.lower() for word in line.words])


def spoken(line: Line, rng: random.Random) -> Line:
    """In lower case, without punctuation."""
    kept = [at for at, word in enumerate(line.words) if any(map(str.isalnum, word))]
    evidence = line.evidence.copy()
    for at in set(range(len(evidence) - 1)) - set(kept):  # A name may have opened with a mark.
        opened = evidence[at, 1::2] * evidence[at + 1, 2::2]
        evidence[at + 1, 1::2] = np.minimum(evidence[at + 1, 1::2] + opened, 1)
    return lower_case(Line([line.words[at] for at in kept], evidence[kept]), rng) if kept else line


def capitals(line: Line, _: random.Random) -> Line:
    return line._replace(words=[word.upper() for word in line.words])


def names_in_capitals(line: Line, _: random.Random) -> Line:
    pairs = zip(line.words, line.tags, strict=True)
    return line._replace(words=[word if tag == "O" else word.upper() for word, tag in pairs])


def typos(line: Line, rng: random.Random) -> Line:
    level, alphabet = rng.uniform(0.03, MAX_TYPOS), alphabet_of("".join(line.words))
    return line._replace(words=[add_typos(word, level, rng, alphabet) for word in line.words])


def slips(line: Line, rng: random.Random) -> Line:
    """Neighbouring keys, and letters in the wrong order."""

    def slipped(word: str) -> str:
        at = rng.randrange(1, len(word) - 1)
        key = _KEYS.find(word[at])
        near = rng.choice(_KEYS[max(key - 1, 0) : key + 2].strip()) if key >= 0 else ""
        return word[:at] + rng.choice([word[at + 1] + word[at], near + word[at + 1]]) + word[at + 2 :]

    return line._replace(
        words=[slipped(one) if one[3:] and rng.random() < 0.15 else one for one in line.words]
    )


def run_on(lines: list[Line]) -> list[Line]:
    """In pairs, as when the stop between two sentences is lost, or serves an abbreviation too."""
    stopless = [line.part(0, -1) if line.words[1:] and line.words[-1] == "." else line for line in lines]
    return [Line.joined([stopless[at], *lines[at + 1 : at + 2]]) for at in range(0, len(lines), 2)]


Style = Callable[[Line, random.Random], Line]
TYPED: dict[Style | None, int] = {None: 55, spoken: 13, lower_case: 5, capitals: 3, names_in_capitals: 8}
TYPED |= {typos: 11, slips: 5}
PRINTED: dict[Style | None, int] = {None: 85, names_in_capitals: 6, typos: 6, spoken: 3}


class Renamer:
    """Puts other names in a sentence's, so that a second reading teaches the context and not the name."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self._known: dict[str, list[list[str]]] = defaultdict(list)
        for line in (Line(one.words, one.targets) for one in sentences):
            for start, end, label in line.sure_spans:
                self._known[label].append(line.words[start:end])

    def __call__(self, line: Line, language: str, rng: random.Random) -> Line:
        parts, done = [], 0
        for start, end, label in line.sure_spans:
            if label == "PER" and line.words[start].isalpha():
                before = line.words[start - 1] if start else ""
                name = self._person(
                    end - start, language, rng, may_title=not before[:1].isupper() and before != "."
                )
            elif label in ("LOC", "ORG") and rng.random() < 0.4:
                name = Line.tagged(rng.choice(self._known[label]), label)
            else:
                continue
            parts += [line.part(done, start), lower_case(name, rng) if line.words[start].islower() else name]
            done = end
        return Line.joined([*parts, line.part(done)])

    @staticmethod
    def _person(length: int, language: str, rng: random.Random, may_title: bool) -> Line:
        first, last = names.person(rng, language)
        if length > 1 and rng.random() < 0.3:
            first = [names.shortened(first[0], rng)]
        name = first + last if length > 1 else rng.choice([first, last])
        if rng.random() < 0.1:
            name = [*name[:-1], name[-1].upper()]
        has_title = may_title and language in TITLES and rng.random() < 0.15
        title = [rng.choice(TITLES[language].split())] if has_title else []
        return Line.joined([Line.tagged(title), Line.tagged(name, "PER")])


def scanned(sentences: list[Sentence], level: int) -> list[Line]:
    """Printed, spoilt and read by Tesseract. Only English sentences whose every tag is sure may be given."""
    readings = recognise_lazily((one.text for one in sentences), level)
    lines = []
    for sentence, seen in zip(sentences, map(str.split, readings), strict=True):
        spans = carry_spans(sentence.words, spans_from_tags(sentence.tags), seen)
        lines += [Line(seen, TAGS.one_hot(tags_from_spans(spans, len(seen))))] if seen else []
    return lines
