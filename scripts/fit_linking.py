"""Learn the weights of grouping and linking from train and dev splits. They hold no text.

Writes src/gritner/linking/weights.json. It takes a minute or two.
"""

import argparse
import copy
import gzip
import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.ensemble import HistGradientBoostingClassifier

import gritner
from gritner.document import Document
from gritner.linking import near
from gritner.linking.authority import Authority, Record
from gritner.linking.candidates import NAME_FEATURES, Options
from gritner.linking.context import CONTEXT_FEATURES
from gritner.linking.familiarity import Familiarity, Noise
from gritner.linking.linker import Collection, collect
from gritner.linking.mentions import NO_LINK, NO_NAME, Mentions
from gritner.linking.names import PERSON, kind_of, parse_name
from gritner.linking.spelling import PAIR_FEATURES, Spellings
from gritner.linking.weights import Trees, Weights

OUTPUT = Path(__file__).parent.parent / "src/gritner/linking/weights.json"
LINKED = ["topres19th-train-en", "hipe2020-train-de", "hipe2020-dev-fr", "newseye-dev-de", "newseye-dev-fr"]
LINKED += ["newseye-dev2-de", "newseye-dev2-fr", "newseye-train-sv"]
HELD_OUT = ["topres19th-dev-en", "hipe2020-dev-en", "hipe2020-dev-de"]
NOISY = ["tess4_01", "typos"]
# A wrong join or link is taken to cost this many missed ones. Each threshold follows from that.
WRONG_JOIN, WRONG_LINK = 3.0, 1.0
FOLDS = 4


def fit_trees(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, features: dict[str, int], trees: int
) -> list[Any]:
    """Small trees under monotone constraints, which carry over to other collections."""
    model = HistGradientBoostingClassifier(
        max_iter=trees, learning_rate=0.08, max_depth=4, min_samples_leaf=30, l2_regularization=5.0,
        max_features=0.5, monotonic_cst=list(features.values()), early_stopping=False, random_state=0,
    ).fit(rows, labels, sample_weight=weights)  # fmt: skip

    def nested(nodes: np.ndarray, at: int) -> Any:
        node = nodes[at]
        if node["is_leaf"]:
            return round(float(node["value"]), 3)
        sides = nested(nodes, node["left"]), nested(nodes, node["right"])
        return [int(node["feature_idx"]), float(f"{node['num_threshold']:.4g}"), *sides]

    found = [
        round(model._baseline_prediction.item(), 3),
        *(nested(one.nodes, 0) for [one] in model._predictors),
    ]
    assert np.abs(Trees(found).chances(rows) - model.predict_proba(rows)[:, 1]).mean() < 0.005
    return found


class Examples(NamedTuple):
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    folds: np.ndarray  # By name, so that no name is on both sides.

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def fit(self, features: dict[str, int], trees: int, without: int = -1) -> list[Any]:
        kept = self.folds != without
        return fit_trees(self.rows[kept], self.labels[kept], self.weights[kept], features, trees)

    def report(self, title: str, features: dict[str, int], trees: int) -> None:
        chances = np.zeros(len(self.rows))
        for fold in range(FOLDS):
            chances[self.folds == fold] = Trees(self.fit(features, trees, fold)).chances(
                self.rows[self.folds == fold]
            )
        print(f"{title}: {len(self.rows):,} examples. On unseen names, stated and true chance:")
        bins = np.digitize(chances, [0.1, 0.3, 0.5, 0.7, 0.9])
        for inside in (bins == one for one in np.unique(bins)):
            stated, right = (
                np.average(one[inside], weights=self.weights[inside]) for one in (chances, self.labels)
            )
            print(f"  {stated:.2f} {right:.2f} ({inside.sum():,})")


def fold_of(key: str) -> int:
    return zlib.crc32(key.encode()) % FOLDS


def unlinked(documents: list[Document]) -> list[Document]:
    return [
        replace(one, entities=[replace(entity, ref=None) for entity in one.entities]) for one in documents
    ]


def refs_of(documents: list[Document]) -> list[str]:
    return [entity.ref or NO_LINK for document in documents for entity in document.entities]


def news(data: Path, variant: str | None, count: int) -> list[Document]:
    """CoNLL-03, with noise or without. A mention's clean spelling stands in for its identifier."""
    clean = list(gritner.read(data / "conll03" / "train.conll"))[:count]
    documents = copy.deepcopy(clean)
    if variant:
        blocks = (
            gzip.decompress((data / "nat2021" / variant / "train.tsv.gz").read_bytes()).decode().split("\n\n")
        )
        sentences = iter([line.split("\t") for line in block.split("\n")] for block in blocks)
        own = ([next(sentences) for _ in document.sentences or ()] for document in clean)
        documents = [
            Document.from_tokens(*([[row[at] for row in rows] for rows in one] for at in (0, 2)))
            for one in own
        ]
    for document, source in zip(documents, clean, strict=True):
        names = [parse_name(kind_of(entity.label), entity.text) for entity in source.entities]
        pairs = zip(document.entities, names, strict=True)
        document.entities = [
            replace(entity, ref=f"{name.key} {name.surname or name.key}") for entity, name in pairs
        ]
    return documents


def near_pairs(
    documents: list[Document], edit_costs: np.ndarray
) -> Iterator[tuple[str, str, list[float], bool]]:
    """Two keys, their features and whether they name the same thing."""
    mentions = Mentions()
    for document in unlinked(documents):
        mentions.add(document)
    refs = defaultdict(set)
    for number, ref in zip(mentions.name, refs_of(documents), strict=True):
        if number != NO_NAME and ref != NO_LINK:
            name = mentions.names[number]
            refs[name.kind, name.key].add(ref.split()[0])
            refs[name.kind, name.surname].add(ref.split()[-1])
    familiarity = Familiarity(mentions.main_languages())
    spellings = Spellings(mentions, familiarity, Noise(mentions.samples, familiarity))
    for *ranks, row in spellings.near_pairs(edit_costs):
        seen, meant = (spellings.ranked[rank].name for rank in ranks)
        one, other = refs[seen.kind, seen.key], refs[meant.kind, meant.key]
        if one or other:  # Of two names without identifiers, nothing is known.
            yield seen.key, meant.key, row, bool(one & other)


def learn_edit_costs(collections: list[list[Document]]) -> np.ndarray:
    size = near.OTHER + 1
    symbol = defaultdict(lambda: near.OTHER, {letter: at for at, letter in enumerate(near.LETTERS)})
    edits, letters = np.zeros((size, size)), np.zeros(size)
    pairs = {
        (a, b) for one in collections for a, b, _, same in near_pairs(one, np.full((size, size), 5.0)) if same
    }
    for seen, meant in pairs:
        np.add.at(letters, [*(symbol[letter] for letter in meant), *[near.NOTHING] * len(meant)], 1)
        for edit in Levenshtein.editops(meant, seen):
            source = near.NOTHING if edit.tag == "insert" else symbol[meant[edit.src_pos]]
            edits[source, near.NOTHING if edit.tag == "delete" else symbol[seen[edit.dest_pos]]] += 1
    usual = (edits.sum(axis=0) + 10) / letters.sum() / 2
    return -np.log((edits + 300 * usual) / (letters[:, None] + 300)).round(2)


def pair_examples(documents: list[Document], edit_costs: np.ndarray) -> Examples:
    pairs = list(near_pairs(documents, edit_costs))
    rows = np.array([row for _, _, row, _ in pairs], np.float32).reshape(-1, len(PAIR_FEATURES))
    labels, folds = [same for *_, same in pairs], [fold_of(meant) for _, meant, _, _ in pairs]
    return Examples(rows, np.array(labels, bool), np.ones(len(pairs)), np.array(folds, int))


def own_list(documents: list[Document], rng: random.Random) -> Authority:
    """As an archive's own list is: names alone, for some of what its collections mention."""
    spellings: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for entity in (entity for document in documents for entity in document.entities):
        if entity.ref not in (None, NO_LINK):
            spellings[entity.ref][kind_of(entity.label), entity.text] += 1
    familiarity = Familiarity(document.language or "en" for document in documents)

    def merit(kind: str, text: str, count: int) -> tuple[bool, float]:
        name = parse_name(kind, text)
        return kind == PERSON and 0 < len(name.given) < 3, count + familiarity.of(name.words)

    names = {ref: max(found, key=lambda one: merit(*one, found[one]))[1] for ref, found in spellings.items()}
    return Authority(Record(ref, name) for ref, name in names.items() if rng.random() < 0.7)


def short_gazetteer(places: Authority, documents: list[Document], rng: random.Random) -> list[Record]:
    """Some of the places that are mentioned, and some of their namesakes."""
    mentioned = set(refs_of(documents))
    right = [record for record in places.records if record.ref in mentioned and rng.random() < 0.8]
    names = {record.name for record in right if rng.random() < 0.6}
    return right + [
        one for one in places.records if one.name in names and one.ref not in mentioned and rng.random() < 0.5
    ]


class Trial(NamedTuple):
    """A collection that is linked to one list, with the right answer for each use of a name."""

    collection: Collection
    options: Options
    answers: dict[int, str]
    weight: float

    def examples(self, uses: np.ndarray, options: np.ndarray, rows: np.ndarray) -> Examples:
        names = self.options.name[options]
        labels = [
            self.options.records[at].ref == self.answers[use] for use, at in zip(uses, options, strict=True)
        ]
        # A name that is used often must not teach as much as many names would.
        weights = self.weight / np.sqrt(np.bincount(self.collection.use_names + 1)[names + 1])
        return Examples(rows, np.array(labels, bool), weights, self.folds()[options])

    def folds(self) -> np.ndarray:
        return np.array(
            [fold_of(self.collection.mentions.names[name].key) for name in self.options.name], int
        )

    def by_name(self) -> Examples:
        uses, options = np.nonzero(self.collection.use_names[:, None] == self.options.name)
        return self.examples(uses, options, self.options.features[options])

    def in_context(self, by_name: list[Trees]) -> Examples:
        """The chances by name come from trees that never saw the name."""
        chances = np.choose(self.folds(), [trees.chances(self.options.features) for trees in by_name])
        return self.examples(*self.collection.readings(self.options, chances))


def trials(
    documents: list[Document], places: Authority, lists: list[Authority], weights: Weights
) -> Iterator[Trial]:
    """The trees meet many lists and collections: large and small, with earlier work and without."""
    rng = random.Random(0)

    def trial(
        chosen: list[Document], authority: Authority, before: list[Document], weight: float = 1
    ) -> Trial:
        collection = collect(unlinked(chosen), authority, weights)
        earlier = [
            (one.label, one.text, one.ref) for document in before for one in document.entities if one.ref
        ]
        answers = dict(zip(collection.use_of.tolist(), refs_of(chosen), strict=True))
        return Trial(collection, collection.options(earlier), answers, weight)

    shuffled = rng.sample(documents, len(documents))
    third = len(documents) // 3
    short = short_gazetteer(places, documents, rng)
    for authority in (places, own_list(documents, rng)):
        yield trial(documents, authority, [])
        for part in range(3):
            inside = shuffled[part * third : (part + 1) * third]
            outside = shuffled[: part * third] + shuffled[(part + 1) * third :]
            yield trial(inside, authority, outside[: None if part else third // 2])
    for authority in (*lists, Authority(short), Authority(one._replace(population=None) for one in short)):
        yield trial(documents, authority, [], 0.5)
    yield trial(shuffled[:third], Authority(), shuffled[third:], 0.5)
    yield trial(shuffled[third:], Authority(short), shuffled[:third])
    for document in shuffled[:60]:
        yield trial([document], rng.choice([places, places, Authority(short)]), [], 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of data sets")
    parser.add_argument(
        "--hold-out", action="store_true", help="leave out the dev splits that the benchmark scores"
    )
    parser.add_argument(
        "--calibration", action="store_true", help="also print how well the chances are calibrated"
    )
    arguments = parser.parse_args()
    names = LINKED + HELD_OUT * (not arguments.hold_out)
    corpora = [
        list(gritner.read(arguments.data / "hipe2022" / f"HIPE-2022-v2.1-{name}.tsv.gz")) for name in names
    ]

    noisy = corpora + [news(arguments.data, variant, 80) for variant in NOISY]
    edit_costs = learn_edit_costs(noisy)
    collections = [*noisy, news(arguments.data, None, 1000)]
    collections += [
        one[start : start + 10] for one in collections for start in range(0, min(len(one), 100), 10)
    ]
    pairs = Examples.joined([pair_examples(one, edit_costs) for one in collections])
    stored = {
        "join_above": round(WRONG_JOIN / (1 + WRONG_JOIN), 3),
        "link_above": round(WRONG_LINK / (1 + WRONG_LINK), 3),
        "edit_costs": edit_costs.tolist(),
        "same_name": pairs.fit(PAIR_FEATURES, 100),
    }

    weights = Weights.from_json(stored | {"by_name": [0], "in_context": [0]})
    places = Authority.load(arguments.data / "places" / "places_qid.tsv.gz")
    poorer = [{"population": None}, {"latitude": None, "longitude": None}]
    lists = [Authority(record._replace(**lacking) for record in places.records) for lacking in poorer]
    tried = [
        one for corpus in corpora for one in trials(corpus, places, lists, weights) if one.options.records
    ]
    by_name = Examples.joined([one.by_name() for one in tried])
    stored["by_name"] = by_name.fit(NAME_FEATURES, 150)
    blind = [Trees(by_name.fit(NAME_FEATURES, 150, fold)) for fold in range(FOLDS)]
    in_context = Examples.joined([one.in_context(blind) for one in tried])
    stored["in_context"] = in_context.fit(CONTEXT_FEATURES, 100)

    lines = (f"{json.dumps(key)}:{json.dumps(value, separators=',:')}" for key, value in stored.items())
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    if arguments.calibration:
        pairs.report("Joins", PAIR_FEATURES, 100)
        in_context.report("Links", CONTEXT_FEATURES, 100)


if __name__ == "__main__":
    main()
