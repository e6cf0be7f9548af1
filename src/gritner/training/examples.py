"""From labelled sentences to batches: corrupting afresh, repairing, and cutting into windows."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from gritner.document import Document
from gritner.model.windows import Batch, Window, WindowCutter, batch_of
from gritner.noise.typos import add_typos, alphabet_of
from gritner.parallel import batched, usable_cores
from gritner.recognition.hints import HintFeatures
from gritner.repairing.step import readings_of
from gritner.steps import Stretch
from gritner.training.corpus import Sentence, TagSet, stretches_in, word_count
from gritner.training.recipe import Recipe
from gritner.training.views import Views
from gritner.words import Reading, RepairFunction, Word

CHUNK_WORDS = 30_000  # Repaired and shuffled together.
STEP_SUBTOKENS = 384
UNTOUCHED_SHARE = 0.4  # Of stretches, those that get no fresh typos in an epoch.
HINT_DROPOUT = 0.15


def repaired_stretches(stretches: Sequence[list[Sentence]], repair: RepairFunction) -> list[Stretch]:
    found = [Stretch(own[0].document, [sentence.tokens for sentence in own]) for own in stretches]
    for stretch, reading in zip(found, readings_of(found, repair, usable_cores()), strict=True):
        stretch.reading = reading
    return found


def with_words(
    stretches: Sequence[list[Sentence]], repaired: Sequence[Stretch]
) -> list[tuple[Sentence, list[Word]]]:
    """Each sentence, with its words as repair read them."""
    return list(zip(chain(*stretches), chain(*(one.reading.sentences for one in repaired)), strict=True))


class Step(NamedTuple):
    views: list[Batch]  # The same sentences in each.
    counts: list[int]  # How many words each window answers for.
    hints: np.ndarray | None  # [shown words, kinds]
    targets: np.ndarray  # [answered words, tags]


@dataclass
class Examples:
    """Some sentences as the network takes them. Arrays have a row for each word."""

    sentences: list[tuple[Sentence, list[Word]]]
    stretches: list[Stretch]
    views: dict[str, list[Window]]
    hints: np.ndarray | None
    targets: np.ndarray

    def steps(
        self, names: Sequence[str], rng: random.Random | None = None, subtokens: int = STEP_SUBTOKENS
    ) -> list[Step]:
        """Batches of like length. With `rng` they are for training: shuffled, and with some hints hidden."""
        views = [self.views[name] for name in names]
        hints, lengths = self.hints, [len(window.ids) for window in views[0]]
        order = list(range(len(lengths)))
        if rng:
            rng.shuffle(order)
        if rng and hints is not None:
            hints = hints * (np.random.default_rng(rng.getrandbits(32)).random(hints.shape) > HINT_DROPOUT)
        order.sort(key=lengths.__getitem__)
        # Sized by the sentences alone, so that context does not change the number of steps.
        groups = list(batched(order, subtokens, lambda number: self._own_length(views[0][number])))
        if rng:
            rng.shuffle(groups)
        return [self._step([[view[number] for number in one] for view in views], hints) for one in groups]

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
    repair: RepairFunction
    hints: HintFeatures | None
    cutter: WindowCutter
    views: Views

    def chunks(self, sentences: list[Sentence], epoch: int) -> Iterator[list[list[Sentence]]]:
        stretches = list(stretches_in(sentences, self.recipe.scope))
        random.Random(f"{self.recipe.seed} {epoch}").shuffle(stretches)
        size = word_count(sentences)
        return batched(stretches, size // -(-size // CHUNK_WORDS) + 1, word_count)

    def training(self, stretches: list[list[Sentence]], rng: random.Random) -> Examples:
        stretches, repaired = list(stretches), repaired_stretches(stretches, self.repair)
        if self.recipe.typos:
            chosen = [at for at in range(len(stretches)) if rng.random() > UNTOUCHED_SHARE]
            copies = {
                at: copy
                for at in chosen
                if (copy := self._corrupted(stretches[at], repaired[at].reading, rng))
            }
            for at, again in zip(copies, repaired_stretches([*copies.values()], self.repair), strict=True):
                stretches[at], repaired[at] = copies[at], again
        return self._examples(stretches, repaired)

    def evaluation(self, sentences: list[Sentence]) -> Examples:
        stretches = list(stretches_in(sentences, self.recipe.scope))
        return self._examples(stretches, repaired_stretches(stretches, self.repair))

    def _corrupted(self, stretch: list[Sentence], reading: Reading, rng: random.Random) -> list[Sentence]:
        """The text as repaired, with new typos. What repair got wrong stays, so noisy text gets fewer."""
        level = rng.uniform(0, self.recipe.typos) - reading.noise / 2
        if level <= 0:
            return []
        source = replace(stretch[0].document, repairs=reading.repairs)
        meant = [[source.repaired(word.start, word.end).strip() for word in one] for one in reading.sentences]
        alphabet = alphabet_of("".join(chain.from_iterable(meant)))
        copy = Document.from_tokens(
            ([add_typos(word, level, rng, alphabet) or "-" for word in one] for one in meant),
            language=source.language,
        )
        return [
            Sentence(copy, tokens, [], self.tag_set.word_targets(sentence, words))
            for tokens, sentence, words in zip(copy.sentences or (), stretch, reading.sentences, strict=True)
        ]

    def _examples(self, stretches: list[list[Sentence]], repaired: list[Stretch]) -> Examples:
        pairs = with_words(stretches, repaired)
        windows = self.cutter.cut([words for stretch in repaired for words in stretch.reading.texts])
        views = self.views.of([sentence for sentence, _ in pairs], windows, self.cutter)
        targets = np.concatenate([self.tag_set.word_targets(*pair) for pair in pairs])
        return Examples(pairs, repaired, views, self.hints.rows(repaired) if self.hints else None, targets)
