"""All the tokens of some sentences, as arrays."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from gritner.document import Token, overlapping
from gritner.model.encoder import Encoder
from gritner.model.onnx_engine import GRAPH_VERSION
from gritner.model.pooling import DOUBT
from gritner.model.source import ModelSource
from gritner.parallel import batched, usable_cores
from gritner.progress import counter
from gritner.steps import BATCH_WORDS, Stretch
from gritner.storage import cache_path, replacing
from gritner.training.corpus import Sentence, TagSet, stretches_in, word_count
from gritner.training.examples import repaired_stretches, with_words
from gritner.words import RepairFunction, Word

FEATURE_DEPTH = 0.75  # Of an encoder's layers. The last ones serve its pretraining task.


def token_outputs(
    sentences: list[Sentence], repair: RepairFunction, run: Callable[[list[Stretch]], np.ndarray]
) -> tuple[np.ndarray, list[str]]:
    """For each token, the row that `run` gives to the word that repair read there, and that word."""
    outputs, spellings = [], []
    with counter("Encoding", "words", word_count(sentences)) as advance:
        for stretches in batched(stretches_in(sentences), BATCH_WORDS, word_count):
            repaired = repaired_stretches(stretches, repair)
            rows, first = [], 0
            for sentence, words in with_words(stretches, repaired):
                own = [_main_word(words, token) for token in sentence.tokens]
                rows += [first + place for place in own]
                spellings += [words[place].text for place in own]
                first += len(words)
            outputs.append(run(repaired)[rows])
            advance(len(rows))
    return np.concatenate(outputs), spellings


def _main_word(words: list[Word], token: Token) -> int:
    """Of the words that repair read in the token, the first that is not punctuation."""
    found = overlapping(words, *token)
    lettered = (place for place in range(found.start, found.stop) if not words[place].is_mark)
    return next(lettered, min(found.start, len(words) - 1))


def frozen_features(
    source: ModelSource, sentences: list[Sentence], repair: RepairFunction
) -> tuple[np.ndarray, list[str]]:
    """[tokens, width] in half precision, and each token's repaired spelling.

    They are cached, since one text is audited and trained on many times as its labels improve.
    """
    layers = max(round(FEATURE_DEPTH * source.layers), 1)
    encoder = cache(lambda: Encoder(source, usable_cores(), layers))

    def run(stretches: list[Stretch]) -> np.ndarray:
        passages = [words for stretch in stretches for words in stretch.reading.texts]
        path = cache_path("features", GRAPH_VERSION, source.fingerprint(), layers, passages).with_suffix(
            ".npy"
        )
        if not path.exists():
            features = encoder().outputs(passages).astype(np.float16)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)  # They give away the user's text.
            with replacing(path) as draft:
                np.save(draft, features)
        return np.load(path)

    return token_outputs(sentences, repair, run)


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """The same number for equal keys."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


@dataclass
class Tokens:
    sentences: list[Sentence]
    tag_set: TagSet
    words: list[str]
    cue: np.ndarray | None = None  # Which look like names, if capitals do not show that.

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def given(self) -> np.ndarray:
        return self.tag_set.numbers(tag for sentence in self.sentences for tag in sentence.tags)

    @cached_property
    def edges(self) -> np.ndarray:
        """Where each sentence starts, and the last one ends."""
        return np.cumsum([0, *(len(sentence.tokens) for sentence in self.sentences)])

    @cached_property
    def sentence(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sentences)), np.diff(self.edges))

    @cached_property
    def spelling(self) -> np.ndarray:
        """The same number for the same word, if both or neither have a capital."""
        return numbered((word.lower(), word[0].isupper()) for word in self.words)

    @cached_property
    def is_first(self) -> np.ndarray:
        return np.diff(self.sentence, prepend=-1) > 0

    @cached_property
    def has_capital(self) -> np.ndarray:
        return np.array([word[0].isupper() for word in self.words])

    @property
    def is_name_like(self) -> np.ndarray:
        return self.has_capital if self.cue is None else self.cue

    @cached_property
    def may_be_in_name(self) -> np.ndarray:
        follows = np.roll(self.is_name_like, 1) & ~self.is_first
        return self.is_name_like | follows & np.array([word.isalpha() for word in self.words])

    @cached_property
    def is_in_mixed_run(self) -> np.ndarray:
        """Whether it is one of several name-like words that are not labelled as one name.

        A list that has York and lacks New York leaves such a run, and its type is as doubtful as its edges.
        """
        # Any word may have a capital at the start.
        may_open = self.has_capital & ~self.is_first if self.cue is None else self.cue
        goes_on = may_open & np.roll(may_open, 1) & ~self.is_first
        run, is_inside = np.cumsum(~goes_on), (self.given > 0) & (self.given % 2 == 0)
        return np.bincount(run, goes_on & ~is_inside)[run] > 0

    @cached_property
    def given_entities(self) -> np.ndarray:
        """The given labels as votes. An O gets none, since a name is often missed everywhere."""
        return np.diag(np.arange(len(self.tag_set)) > 0).astype(np.float32)[self.given]

    def rows(self, sentences: list[int]) -> np.ndarray:
        return np.concatenate([np.arange(0), *(np.arange(*self.edges[at : at + 2]) for at in sentences)])

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, self.edges[1:-1])

    def name_votes(self, beliefs: np.ndarray, is_local: bool = False) -> np.ndarray:
        """[tokens, tags] in log space: the same name-like word's types elsewhere, or in its document."""
        kinds, names = self.tag_set.classes(self.tag_set.tags), self.spelling
        if is_local:
            documents = np.cumsum([0, *(a.document is not b.document for a, b in pairwise(self.sentences))])
            names = np.unique(documents[self.sentence] * len(self) + names, return_inverse=True)[1]
        votes = beliefs @ (kinds[:, None] == kinds).astype(np.float32)
        totals = np.stack([np.bincount(names, column) for column in votes.T], axis=1)
        shares = (totals[names] - votes).clip(0) / np.bincount(names)[names, None]
        return (np.log1p(shares / DOUBT) * self.is_name_like[:, None]).astype(np.float32)
