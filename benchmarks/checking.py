"""Choosing what to check, the estimate's interval, and the relabelled labels, all on frozen features."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from common import options, save
from torch import Tensor

from gritner.document import Span, spans_from_tags, tags_from_spans
from gritner.formats.options import ReadOptions
from gritner.labels import relabelling
from gritner.labels.choosing import chosen
from gritner.labels.holding import HELD_SHARE
from gritner.labels.learner import Learner
from gritner.labels.pairing import RANDOM, Checked
from gritner.labels.probes import ProbeData, Probes, standardised
from gritner.labels.tokens import Tokens, frozen_features
from gritner.model.source import find_encoder
from gritner.research.study import f1_scores
from gritner.training.corpus import Sentence, TagSet, read_sentences, some_of, word_count
from gritner.training.estimate import scores_by_type
from gritner.words import as_written

CORPORA = {  # Training text, how many words of it, and test text.
    "NoiseBench": ("noisebench/clean/train.tsv", None, "noisebench/test.tsv"),
    "BC5CDR": ("bc5cdr/train.tsv.gz", 30_000, "bc5cdr/test.tsv.gz"),
    "Tweebank": ("tweebank/train.bio.gz", None, "tweebank/test.bio.gz"),
}
TEST_WORDS = 14_000
CHECKED, ROUNDS = 200, 4
LEARNT = CHECKED - int(HELD_SHARE * CHECKED)
STEPS = 200

Rows = list[dict[str, object]]


def read(path: Path, words: int | None = None) -> list[Sentence]:
    sentences = read_sentences(path, ReadOptions())
    return some_of(sentences, words) if words else sentences


def features(sentences: list[Sentence], encoder: str = "roberta-base") -> np.ndarray:
    return frozen_features(find_encoder(encoder), sentences, as_written)[0]


def tokens_of(sentences: list[Sentence], tag_set: TagSet) -> Tokens:
    return Tokens(sentences, tag_set, [word for one in sentences for word in one.words])


@dataclass
class Corpus:
    name: str
    pool: Tokens
    test: Tokens
    states: Tensor  # The pool's, then the test set's.

    def probe(self, places: list[int], seed: int) -> Probes:
        """The same network and steps, whatever picked the sentences."""
        rows, tags = self.pool.rows(sorted(places)), self.pool.tag_set
        data = ProbeData(rows, tags.one_hot(tags.tags)[self.pool.given[rows]])
        return Probes(self.states, 1, len(tags), seed).fit(
            [data], STEPS, input_dropout=relabelling.INPUT_DROPOUT
        )

    def f1(self, probe: Probes) -> float:
        return f1_scores(self.test, tagged(probe, self.test, slice(len(self.pool), None)))["f1"]


def tagged(probe: Probes, tokens: Tokens, rows: np.ndarray | slice) -> np.ndarray:
    return relabelling.consistent(tokens, probe.predict(rows)[0]).argmax(axis=1)


def corpora(data: Path) -> Iterator[Corpus]:
    for name, (train, words, test) in CORPORA.items():
        sides = read(data / train, words), read(data / test, TEST_WORDS)
        states = standardised(np.concatenate([features(side) for side in sides]), word_count(sides[0]))
        yield Corpus(name, *(tokens_of(side, TagSet.of(sides[0])) for side in sides), states)


def picked(corpus: Corpus, seed: int, is_useful: bool) -> list[int]:
    """From text with no labels. Both ways share their first round."""
    true = corpus.pool.sentences
    blank = [replace(one, tags=["O"] * len(one.tags)) for one in true]
    learner, taken = Learner(blank, corpus.states[: len(corpus.pool)], seed), dict[int, str]()
    for _ in range(ROUNDS):
        known = {blank[at]: Checked(at, true[at].tags, picked_by) for at, picked_by in taken.items()}
        taken |= chosen(blank, learner.opinions(known) if is_useful else None, CHECKED // ROUNDS, taken, seed)
    return list(taken)


def choosing(data: Path) -> tuple[str, str, Rows]:
    rows: Rows = []
    for corpus in corpora(data):
        f1, words = np.zeros((3, 3)), np.zeros((3, 3))
        for seed in range(3):
            drawn, useful = (picked(corpus, seed, is_useful) for is_useful in (False, True))
            for way, places in enumerate([drawn, useful, useful[: CHECKED // 2]]):
                f1[way, seed], words[way, seed] = (
                    corpus.f1(corpus.probe(places, seed)),
                    len(corpus.pool.rows(places)),
                )
        gains = f1[1] - f1[0]
        rows.append(
            {"Corpus": corpus.name}
            | dict(
                zip(
                    ["200 random", "200 useful", "100 useful"], f1.mean(axis=1).round(1).tolist(), strict=True
                )
            )
            | {"Gain": f"{gains.mean():+.1f} ({gains.min():+.1f} to {gains.max():+.1f})"}
            | {"Words, random": round(words[0].mean()), "Words, useful": round(words[1].mean())}
        )
    method = (
        "Test F1 of a small network on RoBERTa-base's frozen ninth layer, which learns only the checked "
        "sentences. They are picked from unlabelled text in four rounds of 50, and a third of the useful "
        "ones are random. Figures are means of three seeds, with the least and the greatest gain. The test "
        f"sets are a random {TEST_WORDS:,} words of each corpus's own, and BC5CDR's pool is 30,000 words. "
        "Settings were chosen on dev sets."
    )
    return "Choosing what to check", method, rows


def interval(data: Path) -> tuple[str, str, Rows]:
    rows: Rows = []
    for corpus in corpora(data):
        pool, found = corpus.pool, []
        for seed in range(10):
            places = random.Random(seed).sample(range(len(pool.sentences)), CHECKED)
            probe, held = corpus.probe(places[:LEARNT], seed), places[LEARNT:]
            own = tokens_of([pool.sentences[at] for at in held], pool.tag_set)
            tags = np.array(pool.tag_set.tags)[tagged(probe, own, pool.rows(held))]
            spans = [spans_from_tags(one.tolist()) for one in own.split(tags)]
            estimate = scores_by_type([one.spans for one in own.sentences], spans)
            found.append([corpus.f1(probe), *(estimate[key] for key in ("f1", "low", "high"))])
        test, f1, low, high = np.array(found).T
        rows.append(
            {
                "Corpus": corpus.name,
                "Test F1": round(test.mean(), 1),
                "Estimate": round(f1.mean(), 1),
                "Half width": round((high - low).mean() / 2, 1),
                "Holds the test F1": f"{((low <= test) & (test <= high)).sum()} of {len(test)}",
            }
        )
    method = (
        f"Of {CHECKED} random checked sentences, {CHECKED - LEARNT} are held back and scored as `train` "
        "does it. The model is the small network of the table on choosing, and not a fine-tuned one. "
        "Figures are means of ten samples."
    )
    return "The estimate's interval", method, rows


def relabelled_f1(given: Tokens, true: Tokens, states: Tensor, checked: int) -> float:
    """On the sentences that no sample of this benchmark holds."""
    order = random.Random(0).sample(range(len(true.sentences)), len(true.sentences))
    known = {given.sentences[at]: Checked(at, true.sentences[at].tags, RANDOM) for at in order[:checked]}
    tags, rest = relabelling.relabelled(given, states, known, 0).argmax(axis=1), order[CHECKED:]
    unchecked = tokens_of([true.sentences[at] for at in rest], true.tag_set)
    return round(f1_scores(unchecked, tags[true.rows(rest)])["f1"], 1)


def teacher(data: Path) -> tuple[str, str, Rows]:
    clean = read(data / CORPORA["NoiseBench"][0])
    true, states, rows = tokens_of(clean, TagSet.of(clean)), standardised(features(clean)), Rows()
    for name in ("crowd", "distant", "llm"):
        given = tokens_of(read(data / "noisebench" / name / "train.tsv"), true.tag_set)
        rows.append(
            {"Labels": name, "Given": round(f1_scores(true, given.given)["f1"], 1)}
            | {
                f"Relabelled by {size}": relabelled_f1(given, true, states, size)
                for size in (LEARNT, CHECKED)
            }
        )
    method = (
        "F1 of NoiseBench's training labels against the true ones, as given and as relabelled with so many "
        f"checked sentences, from one sample. `train` relabels by {LEARNT} of {CHECKED}, since it holds the "
        "rest back."
    )
    return "How good the relabelled labels are", method, rows


def from_lists(sentences: list[Sentence]) -> list[Sentence]:
    """Labelled by the longest exact match among the names of a random quarter of the sentences."""
    some = random.Random(1).sample(sentences, len(sentences) // 4)
    names = {tuple(one.words[start:end]): label for one in some for start, end, label in one.spans}

    def matches(words: list[str]) -> Iterator[Span]:
        start = 0
        while start < len(words):
            ends = [end for end in range(start + 1, len(words) + 1) if tuple(words[start:end]) in names]
            if ends:
                yield Span(start, ends[-1], names[tuple(words[start : ends[-1]])])
            start = ends[-1] if ends else start + 1

    return [replace(one, tags=tags_from_spans(list(matches(one.words)), len(one.tags))) for one in sentences]


def cues(data: Path) -> tuple[str, str, Rows]:
    sets = {name: (*CORPORA[name][:2], "roberta-base") for name in ("BC5CDR", "Tweebank")}
    sets["GermEval"] = "germeval2014/NER-de-dev.tsv.gz", 20_000, "xlm-roberta-base"
    rows: Rows = []
    for name, (path, words, encoder) in sets.items():
        clean = read(data / path, words)
        true, given = (tokens_of(side, TagSet.of(clean)) for side in (clean, from_lists(clean)))
        states, ways = (
            standardised(features(clean, encoder)),
            {"capitals": replace(given, cue=given.has_capital), "learnt": given},
        )
        rows.append(
            {"Corpus": name, "Given": round(f1_scores(true, given.given)["f1"], 1)}
            | {
                f"{size} checked, {way}": relabelled_f1(tokens, true, states, size)
                for size in (0, LEARNT)
                for way, tokens in ways.items()
            }
        )
    method = (
        "F1 of relabelled labels against the true ones, when words look like names by their capitals, or "
        "by what was learnt. The given labels are exact matches of the names in a quarter of the "
        "sentences. There is one sample, and this is the training and dev text on which the method was "
        "chosen."
    )
    return "Names without capitals", method, rows


def main() -> None:
    experiments = {one.__name__: one for one in (choosing, interval, teacher, cues)}
    parser = options(__doc__)
    parser.add_argument("experiment", choices=experiments)
    name = (arguments := parser.parse_args()).experiment
    title, method, rows = experiments[name](arguments.data)
    save(f"checking_{name}", title, method, f"python benchmarks/checking.py {name}", rows)


if __name__ == "__main__":
    main()
