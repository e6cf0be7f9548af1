"""Labelled sentences, and what a model should learn to say about each of their tokens."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

import numpy as np

from gritner.document import Document, Span, Token, spans_from_tags
from gritner.formats.notes import Notes
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.formats.reading import documents_in
from gritner.formats.spans import fitted_sentences, outermost, tag_tokens
from gritner.parallel import batched
from gritner.segment import STRETCH_TOKENS, read_through
from gritner.words import Word, tokens_under

HELD_OUT_SHARE, MAX_HELD_OUT, MIN_HELD_OUT = 0.1, 1000, 20  # In sentences.


@dataclass(slots=True, eq=False)
class Sentence:
    document: Document
    tokens: list[Token]
    tags: list[str]  # BIO.
    targets: np.ndarray | None = None  # [tokens, tags], where the tags are not to be taken at their word.

    @property
    def words(self) -> list[str]:
        return self.document.token_texts(self.tokens)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def spans(self) -> list[Span]:
        return spans_from_tags(self.tags)


def read_sentences(inputs: LabelledInputs, reading: ReadOptions) -> list[Sentence]:
    notes = Notes()
    sentences = sentences_in(documents_in(inputs, reading), notes)
    only = inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs
    notes.report(only if isinstance(only, str | os.PathLike) else "The labels")
    return sentences


def read_checked(inputs: LabelledInputs, reading: ReadOptions) -> list[Sentence]:
    """Checked sentences often come back from another tool, so the data's format is not forced on them."""
    return read_sentences(inputs, replace(reading, from_=None))


def sentences_in(documents: Iterable[Document], notes: Notes) -> list[Sentence]:
    sentences = []
    for document in documents:
        entities = outermost(document.entities, notes)
        whole = read_through(document.text, fitted_sentences(document, entities))
        sentences += [Sentence(document, *one) for one in tag_tokens(whole, entities, notes)]
    return sentences


def stretches_in(sentences: Iterable[Sentence], scope: str = "document") -> Iterator[list[Sentence]]:
    """The runs of sentences that repair reads together."""
    limit = STRETCH_TOKENS if scope == "document" else 1
    for _, own in groupby(sentences, lambda sentence: id(sentence.document)):
        yield from batched(own, limit, lambda sentence: len(sentence.tokens))


def as_documents(sentences: Iterable[Sentence]) -> Iterator[Document]:
    """An unlabelled document for each stretch."""
    for stretch in stretches_in(sentences):
        yield replace(stretch[0].document, sentences=[sentence.tokens for sentence in stretch], entities=[])


def word_count(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.tokens) for sentence in sentences)


def some_of(sentences: list[Sentence], words: float, seed: int = 0) -> list[Sentence]:
    """Whole stretches, drawn until they have about this many words."""
    stretches = list(stretches_in(sentences))
    random.Random(seed).shuffle(stretches)
    return [one for stretch in next(batched(stretches, words, word_count), []) for one in stretch]


def hold_out(
    sentences: list[Sentence], needed: Iterable[Sentence] = ()
) -> tuple[list[Sentence], list[Sentence]]:
    """Training and dev sentences. A small set is all needed for training."""
    size = min(int(HELD_OUT_SHARE * len(sentences)), MAX_HELD_OUT)
    if size < MIN_HELD_OUT:
        return sentences, []
    firsts = range(0, len(sentences), MIN_HELD_OUT)  # Runs, so that few documents are on both sides.
    drawn = random.Random(0).sample(firsts, size // MIN_HELD_OUT)
    held = {one for first in drawn for one in sentences[first : first + MIN_HELD_OUT]} - set(needed)
    return [one for one in sentences if one not in held], [one for one in sentences if one in held]


def types_of(numbers: np.ndarray) -> np.ndarray:
    """From a TagSet's numbers for tags to those for types, with 0 for O."""
    return (numbers + 1) // 2


class TagSet:
    """O, then B and I for each type. So an I is at an even place, just after its B."""

    def __init__(self, types: Iterable[str]) -> None:
        self.types = sorted(set(types))
        self.tags = ["O", *(f"{prefix}-{label}" for label in self.types for prefix in "BI")]
        self._places = {tag: place for place, tag in enumerate(self.tags)}

    @classmethod
    def of(cls, sentences: Iterable[Sentence], *more_tags: list[str]) -> "TagSet":
        every = chain((sentence.tags for sentence in sentences), more_tags)
        return cls(tag[2:] for tags in every for tag in tags if tag != "O")

    def __len__(self) -> int:
        return len(self.tags)

    def numbers(self, tags: Iterable[str]) -> np.ndarray:
        """A tag of another type counts as O."""
        return np.array([self._places.get(tag, 0) for tag in tags], int)

    def classes(self, tags: Iterable[str]) -> np.ndarray:
        return types_of(self.numbers(tags))

    def one_hot(self, tags: Iterable[str]) -> np.ndarray:
        return np.eye(len(self), dtype=np.float32)[self.numbers(tags)]

    def word_targets(self, sentence: Sentence, words: Sequence[Word]) -> np.ndarray:
        """The sentence's targets, moved to the words that repair read, which may divide or join tokens."""
        targets = self.one_hot(sentence.tags) if sentence.targets is None else sentence.targets
        owners = np.array([tokens_under(sentence.tokens, [word]).start for word in words])
        moved = targets[owners.clip(max=len(targets) - 1)]
        has_letter = np.array([not word.is_mark for word in words])
        is_stray = ~has_letter & (np.bincount(owners, has_letter)[owners] > 0)
        own = np.flatnonzero(~is_stray)
        later = own[1:][np.diff(owners[own]) == 0]  # Parts of a token go on with its entity.
        moved[later, 2::2] += moved[later, 1::2]
        moved[later, 1::2] = 0
        # A mark that was stuck to a word is in a name only if the name goes on after it.
        stray = np.flatnonzero(is_stray)
        moved[stray] = np.vstack([moved[own], self.one_hot(["O"])])[np.searchsorted(own, stray)]
        moved[stray, 0] += moved[stray, 1::2].sum(axis=1)
        moved[stray, 1::2] = 0
        return moved
