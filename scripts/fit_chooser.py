"""Fit the trees that choose among repair's proposals. Writes src/gritner/repairing/chooser.json.

The first trees learn from two thirds of the examples. On the rest, the proposals that those are unsure of
go to the language model, and the second trees learn what its scores add. The first are then fitted again,
on everything. The third tell whether a doubtful word is meant to have a capital.
"""

import argparse
import json
import pickle
import random
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from gritner.document import Document, Repair
from gritner.knowledge.builtin import builtin_lexicon
from gritner.model.masked import MaskedLanguageModel
from gritner.parallel import usable_cores
from gritner.repairing.chooser import WEIGHTS, chance_of
from gritner.repairing.context import Question, describe_answers, question_about
from gritner.repairing.proposals import KEEP, RECASE, Proposals, compatible
from gritner.repairing.repairer import Repairer
from gritner.repairing.shortlist import FREE
from gritner.repairing.trees import Trees
from gritner.storage import replacing

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "benchmarks"))
from chooser_examples import examples, hard_examples, has_true_case, stretches, variant_examples  # noqa: E402
from common import options  # noqa: E402
from ocr_pairs import Pair, Truth, character_errors, is_held_out  # noqa: E402

RIGHT, WRONG, UNLABELLED = 1, 0, -1
THRESHOLDS = [0.5, 0.6, 0.7, 0.8, 0.9]
ASKED = (3500, 1500, 500)  # How many examples of each group the language model reads: the slowest step.
SETTINGS = {"objective": "binary", "num_threads": 1, "verbose": -1, "deterministic": True, "max_bin": 63}
_waiting: list[tuple[Path, Callable[[], Any]]] = []  # Workers inherit it.


class Example(NamedTuple):
    pair: Pair
    span: tuple[int, int]
    proposals: Proposals
    names: tuple[str, ...]
    features: np.ndarray  # [proposals, names]
    labels: np.ndarray
    capitals: np.ndarray  # Whether the true word under each proposal starts with one.


@cache
def repairer(language: str) -> Repairer:
    return Repairer(builtin_lexicon(language))


def labelled(pair: Pair) -> Iterator[Example]:
    truth, any_case = Truth(pair.seen, pair.meant), "any case" in pair.corpus
    for document, sentences in stretches(pair):
        analysis = repairer(pair.language).analyse(document, sentences)
        if not analysis.features:
            continue
        rows, texts, unchanged = analysis.proposals
        labels = [
            UNLABELLED
            if (any_case and kind == RECASE) or not truth.is_covered(start, end)
            else int(truth.is_right(start, end, text))
            for (start, end, kind), text in zip(rows[["start", "end", "kind"]].tolist(), texts, strict=True)
        ]
        capitals = [
            int(truth.has_capital(start, end)) if has_true_case(pair) and label != UNLABELLED else UNLABELLED
            for (start, end), label in zip(rows[["start", "end"]].tolist(), labels, strict=True)
        ]
        proposals = Proposals(rows, texts, np.empty(len(unchanged), "V0"))  # Only their number is needed.
        features = np.column_stack(list(analysis.features.values()))
        names = _shared(tuple(analysis.features))
        yield Example(pair, analysis.span, proposals, names, features, np.array(labels), np.array(capitals))


def all_labelled(pairs: list[Pair]) -> list[Example]:
    return [one for pair in pairs for one in labelled(pair)]


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


def kept(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def fit(
    names: list[str],
    rows: np.ndarray,
    labels: np.ndarray,
    rounds: int,
    start: np.ndarray | None,
    **settings: Any,
) -> dict[str, Any]:
    used = labels != UNLABELLED
    data = lightgbm.Dataset(rows[used], labels[used], init_score=None if start is None else start[used])
    booster = lightgbm.train(SETTINGS | settings, data, rounds)
    saved = {
        "features": names,
        "trees": [_tree(one["tree_structure"]) for one in booster.dump_model()["tree_info"]],
    }
    ours = Trees(saved).log_odds(dict(zip(names, rows[:2000].T, strict=True)))
    assert np.abs(ours - booster.predict(rows[:2000], raw_score=True)).mean() < 0.01
    gains = sorted(zip(booster.feature_importance("gain").round().tolist(), names, strict=True), reverse=True)
    print(f"{used.sum():,} proposals. The most telling features:", ", ".join(name for _, name in gains[:12]))
    return saved


def _tree(root: dict[str, Any]) -> dict[str, list[Any]]:
    nodes: list[Any] = []
    leaves: list[float] = []

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            leaves.append(round(node["leaf_value"], 4))
            return -len(leaves)
        threshold = np.float32(node["threshold"])  # Rounded down, it divides float32 values as before.
        threshold = np.nextafter(threshold, -np.inf) if float(threshold) > node["threshold"] else threshold
        nodes.append(own := [node["split_feature"], float(str(threshold))])
        number = len(nodes) - 1
        own += add(node["left_child"]), add(node["right_child"])
        return number

    add(root)
    return {"nodes": nodes, "leaves": leaves}


def fit_alone(own: list[Example]) -> dict[str, Any]:
    # Correct rare names outnumber these ten to one, which would leave no mistyped name repaired.
    own = own + 2 * [one for one in own if one.pair.corpus == "slips in names"]
    rows, labels = np.concatenate([one.features for one in own]), np.concatenate([one.labels for one in own])
    # Invented variants teach about vowels alone. In all else they are not like real names.
    is_invented = np.concatenate([np.full(len(one.labels), one.pair.corpus == "variants") for one in own])
    labels[is_invented & (rows[:, own[0].names.index("swaps_vowels")] == 0)] = UNLABELLED
    is_keep = rows[:, own[0].names.index("kind")] == KEEP
    labels[is_keep & (np.random.default_rng(0).random(len(rows)) < 0.6)] = (
        UNLABELLED  # They are easy, and many.
    )
    settings = {"num_leaves": 95, "learning_rate": 0.08, "min_data_in_leaf": 40, "lambda_l2": 10}
    return fit(list(own[0].names), rows, labels, 350, None, feature_fraction=0.35, **settings)


def fit_capitals(own: list[Example]) -> dict[str, Any]:
    rows, labels = (
        np.concatenate([one.features for one in own]),
        np.concatenate([one.capitals for one in own]),
    )
    column = dict(zip(own[0].names, rows.T, strict=True))
    is_seldom_chosen = (column["kind"] != KEEP) & (column["posterior"] < -2)
    labels[is_seldom_chosen | (column["mode"] != FREE)] = UNLABELLED
    settings = {"num_leaves": 63, "learning_rate": 0.12, "min_data_in_leaf": 40, "lambda_l2": 10}
    return fit(list(column), rows, labels, 120, None, feature_fraction=0.35, **settings)


def first_log_odds(trees: Trees, one: Example) -> np.ndarray:
    return trees.log_odds(dict(zip(one.names, one.features.T, strict=True)))


def report(own: list[Example], log_odds: list[np.ndarray], thresholds: list[float]) -> None:
    """For each corpus and threshold: the share of character errors removed, or in correct text the changes
    in 1,000 words; and the share of changes that are right.
    """
    totals: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros((len(thresholds), 5)))
    for one, odds in zip(own, log_odds, strict=True):
        rows, texts, _ = one.proposals
        chances, seen = chance_of(odds), one.pair.seen
        chosen = np.sort(
            compatible(rows, chances, (rows["kind"] != KEEP) & (rows["kind"] != RECASE) & (chances > 0.3))
        )
        before = character_errors(seen, one.pair.meant)
        for total, least in zip(totals[one.pair.corpus, one.pair.language], thresholds, strict=True):
            shown = chosen[chances[chosen] >= least]
            repairs = sorted(Repair(*rows[["start", "end"]][row].tolist(), texts[row]) for row in shown)
            after = (
                character_errors(Document(seen, repairs=repairs).repaired(), one.pair.meant)
                if repairs
                else before
            )
            labels = one.labels[shown]
            total += (
                before,
                before - after,
                (labels == RIGHT).sum(),
                (labels == WRONG).sum(),
                len(seen.split()),
            )
    for (corpus, language), total in sorted(totals.items()):
        cells = [
            f"{100 * gain / errors:5.1f} {100 * right / max(right + wrong, 1):4.1f}%"
            if errors > words / 100
            else f"{1000 * wrong / words:5.1f}/1000"
            for errors, gain, right, wrong, words in total
        ]
        print(f"{corpus:32} {language} {total[0, 4]:7.0f}", *cells, sep="  ")


def answers(one: Example, trees: Trees, model: MaskedLanguageModel) -> tuple[Question, np.ndarray | None]:
    question = question_about(one.pair.seen, one.span, one.proposals, chance_of(first_log_odds(trees, one)))
    return question, model.scores(question.places) if len(question.asked) else None


def fit_with_model(
    own: list[Example], log_odds: list[np.ndarray], answered: list[tuple[Question, np.ndarray | None]]
) -> tuple[dict[str, Any], list[np.ndarray]]:
    """The trees, and each example's log odds from trees that were fitted without its source."""
    tables, places = [], []
    for number, (one, (question, scores)) in enumerate(zip(own, answered, strict=True)):
        if scores is not None:
            known = dict(zip(one.names, one.features[question.asked].T, strict=True))
            known |= describe_answers(question, scores, log_odds[number][question.asked])
            tables.append(np.column_stack(list(known.values())).astype(np.float32))
            places += [(number, row) for row in question.asked]
    names, rows = list(known), np.concatenate(tables)
    labels = np.array([own[number].labels[row] for number, row in places])
    start = rows[:, names.index("log_odds")]
    fold = np.array([zlib.adler32(own[number].pair.source.encode()) % 3 for number, _ in places])
    settings = {"num_leaves": 24, "learning_rate": 0.05, "min_data_in_leaf": 40, "lambda_l2": 20}
    settings |= {"feature_fraction": 0.3}
    refined = [odds.copy() for odds in log_odds]
    for left_out in range(3):
        is_out = fold == left_out
        trees = Trees(fit(names, rows[~is_out], labels[~is_out], 220, start[~is_out], **settings))
        gains = trees.log_odds(dict(zip(names, rows[is_out].T, strict=True)))
        for at, gain in zip(np.flatnonzero(is_out), gains, strict=True):
            refined[places[at][0]][places[at][1]] += gain
    return fit(names, rows, labels, 260, start, **settings), refined


def in_pieces(path: Path, items: list[Any], size: int, make: Callable[[list[Any]], list[Any]]) -> list[Any]:
    return list(
        chain.from_iterable(
            all_kept(
                {
                    Path(f"{path}{at}.pkl"): partial(make, items[at : at + size])
                    for at in range(0, len(items), size)
                }
            )
        )
    )


def all_kept(steps: dict[Path, Callable[[], Any]]) -> list[Any]:
    """Steps that are not finished yet run side by side."""
    _waiting[:] = [step for step in steps.items() if not step[0].exists()]
    with ProcessPoolExecutor(usable_cores(), get_context("fork")) as pool:
        list(pool.map(_run_waiting, range(len(_waiting))))
    return [kept(*step) for step in steps.items()]


def _run_waiting(number: int) -> None:
    kept(*_waiting[number])


def held_out_sample(group: list[Example], count: int) -> list[Example]:
    return random.Random(0).sample([one for one in group if is_held_out(one.pair.source)], count)


def fitting_options(description: str | None) -> argparse.ArgumentParser:
    parser = options(description)
    parser.add_argument("--work", type=Path, required=True, help="a folder in which finished steps are kept")
    return parser


def all_pairs(data: Path, work: Path) -> dict[str, list[Pair]]:
    work.mkdir(exist_ok=True)
    return {
        make.__name__: kept(work / f"{make.__name__}-pairs.pkl", lambda make=make: list(make(data)))
        for make in (examples, hard_examples, variant_examples)
    }


def second_trees(groups: dict[str, list[Example]], work: Path) -> dict[str, Any]:
    made = list(chain.from_iterable(groups.values()))
    held_out = [one for one in made if is_held_out(one.pair.source)]
    rest = [one for one in made if not is_held_out(one.pair.source)]
    trees = Trees(kept(work / "part.pkl", partial(fit_alone, rest)))
    print("Held out, without the language model, at", THRESHOLDS)
    report(held_out, [first_log_odds(trees, one) for one in held_out], THRESHOLDS)

    model, asked, answered = MaskedLanguageModel(), [], []
    for (name, group), count in zip(groups.items(), ASKED, strict=True):
        own = held_out_sample(group, count)
        asked += own
        answered += in_pieces(
            work / f"{name}-answers", own, 500, lambda some: [answers(one, trees, model) for one in some]
        )
    with_model, log_odds = fit_with_model(asked, [first_log_odds(trees, one) for one in asked], answered)
    print("Held out, with it")
    report(asked, log_odds, THRESHOLDS)
    return with_model


def main() -> None:
    parser = fitting_options(__doc__)
    parser.add_argument(
        "--keep-second", action="store_true", help="keep the second trees, which take longest to fit"
    )
    arguments = parser.parse_args()
    work, target = arguments.work, ROOT / "src/gritner/repairing" / WEIGHTS
    groups = {
        name: in_pieces(work / name, pairs, 100, all_labelled)
        for name, pairs in all_pairs(arguments.data, work).items()
    }
    made = list(chain.from_iterable(groups.values()))
    alone, capitals = all_kept(
        {work / "whole.pkl": partial(fit_alone, made), work / "capitals.pkl": partial(fit_capitals, made)}
    )
    shipped = json.loads(target.read_bytes())
    with_model = shipped["with_model"] if arguments.keep_second else second_trees(groups, work)
    saved = {"alone": alone, "with_model": with_model, "capitals": capitals}
    with replacing(target) as draft:
        draft.write_text(json.dumps(saved, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
