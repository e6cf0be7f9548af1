"""From labelled sentences to batches: corrupting afresh, repairing, and cutting into windows."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from gritner.document import Document
from gritner.hints import Hinter
from gritner.model.windows import Batch, Window, WindowCutter, batch_of
from gritner.noise.typos import add_typos, alphabet_of
from gritner.parallel import batched, ordered_map, usable_cores
from gritner.repair.reading import Reader, Reading, Word
from gritner.training.corpus import Sentence, TagSet, stretches_in, word_count
from gritner.training.recipe import Recipe

CHUNK_WORDS = 30_000  # Repaired and shuffled together.
STEP_SUBTOKENS = 384
UNTOUCHED_SHARE = 0.4  # Of stretches, those that get no fresh typos in an epoch.
HINT_DROPOUT = 0.15

ReadStretch = tuple[list[Sentence], Reading]


def read_all(stretches: Sequence[list[Sentence]], read: Reader) -> list[ReadStretch]:
    def read_some(task: list[list[Sentence]]) -> list[ReadStretch]:
        return [(one, read(one[0].document, [sentence.tokens for sentence in one])) for one in task]

    return [*chain.from_iterable(ordered_map(read_some, batched(stretches, 500, word_count), usable_cores()))]


def with_words(stretches: Sequence[ReadStretch]) -> list[tuple[Sentence, list[Word]]]:
    """Each sentence, with its words as repair read them."""
    return [pair for stretch, reading in stretches for pair in zip(stretch, reading.sentences, strict=True)]


class Step(NamedTuple):
    views: list[Batch]  # The same sentences in each.
    counts: list[int]  # How many words each window answers for.
    hints: np.ndarray | None  # [shown words, kinds]
    targets: np.ndarray  # [answered words, tags]


@dataclass
class Examples:
    """Some sentences as the network takes them. Arrays have a row for each word."""

    stretches: list[ReadStretch]
    views: list[list[Window]]
    hints: np.ndarray | None
    targets: np.ndarray

    def steps(self, rng: random.Random | None = None, subtokens: int = STEP_SUBTOKENS) -> list[Step]:
        """Batches of like length. With `rng` they are for training: shuffled, and with some hints hidden."""
        hints, lengths = self.hints, [len(window.ids) for window in self.views[0]]
        order = list(range(len(lengths)))
        if rng:
            rng.shuffle(order)
        if rng and hints is not None:
            hints = hints * (np.random.default_rng(rng.getrandbits(32)).random(hints.shape) > HINT_DROPOUT)
        order.sort(key=lengths.__getitem__)
        # Sized by the sentences alone, so that context does not change the number of steps.
        groups = list(batched(order, subtokens, lambda number: self._own_length(self.views[0][number])))
        if rng:
            rng.shuffle(groups)
        return [
            self._step([[view[number] for number in one] for view in self.views], hints) for one in groups
        ]

    @staticmethod
    def _own_length(window: Window) -> int:
        return window.starts[-1] + 2

    def _step(self, views: list[list[Window]], hints: np.ndarray | None) -> Step:
        batches = [batch_of(windows, max(len(one.ids) for one in windows)) for windows in views]
        counts = [len(window.answered) for window in views[0]]
        shown, rows = batches[0].shown, batches[0].rows
        return Step(batches, counts, None if hints is None else hints[shown], self.targets[rows])


@dataclass
class ExampleMaker:
    recipe: Recipe
    tag_set: TagSet
    read: Reader
    hinter: Hinter | None
    cutter: WindowCutter

    def chunks(self, sentences: list[Sentence], epoch: int) -> Iterator[list[list[Sentence]]]:
        stretches = list(stretches_in(sentences, self.recipe.scope))
        random.Random(f"{self.recipe.seed} {epoch}").shuffle(stretches)
        size = word_count(sentences)
        return batched(stretches, size // -(-size // CHUNK_WORDS) + 1, word_count)

    def training(self, stretches: list[list[Sentence]], rng: random.Random) -> Examples:
        read = read_all(stretches, self.read)
        if self.recipe.typos:
            chosen = [at for at in range(len(read)) if rng.random() > UNTOUCHED_SHARE]
            copies = {at: copy for at in chosen if (copy := self._corrupted(*read[at], rng))}
            for at, again in zip(copies, read_all(list(copies.values()), self.read), strict=True):
                read[at] = again
        return self._examples(read, has_both_views=self.recipe.views != "full")

    def evaluation(self, sentences: list[Sentence]) -> Examples:
        return self._examples(read_all(list(stretches_in(sentences, self.recipe.scope)), self.read), False)

    def _corrupted(self, stretch: list[Sentence], reading: Reading, rng: random.Random) -> list[Sentence]:
        """The text as repaired, with new typos. What repair got wrong stays, so noisy text gets fewer."""
        level = rng.uniform(0, self.recipe.typos) - reading.noise / 2
        if level <= 0:
            return []
        source = replace(stretch[0].document, repairs=reading.repairs)
        meant = [[source.repaired(word.start, word.end).strip() for word in one] for one in reading.sentences]
        alphabet = alphabet_of("".join(chain.from_iterable(meant)))
        copy = Document.from_tokens(
            [add_typos(word, level, rng, alphabet) or "-" for word in one] for one in meant
        )
        return [
            Sentence(copy, tokens, [], self.tag_set.word_targets(sentence, words))
            for tokens, sentence, words in zip(copy.sentences or (), stretch, reading.sentences, strict=True)
        ]

    def _examples(self, stretches: list[ReadStretch], has_both_views: bool) -> Examples:
        pairs = with_words(stretches)
        views = [self.cutter.cut([[word.text for word in words] for _, words in pairs])]
        if self.recipe.retriever:
            limit = self.recipe.context_subtokens
            retrieved = [
                self.cutter.with_context(one, pairs[one.passage][0].context, limit) for one in views[0]
            ]
            views = [*views, retrieved] if has_both_views else [retrieved]
        hints = (
            self.hinter.hints([(one.document.text, words) for one, words in pairs]) if self.hinter else None
        )
        targets = np.concatenate([self.tag_set.word_targets(*pair) for pair in pairs])
        return Examples(stretches, views, hints, targets)
