"""Wrong labels: the NoisyNER evaluation, NoiseBench, BOND and audit. It goes on from where it stopped.

`noisyner` is the whole evaluation of Hedderich et al. (2021). `tables.py` writes the tables.
"""

import json
import logging
import shutil
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import partial
from itertools import product
from pathlib import Path

import corpora
import numpy as np
from cleanlab.token_classification.rank import get_label_quality_scores
from common import options, timed
from runs import Bench, finished, record
from sklearn.metrics import average_precision_score

import gritner
from gritner.labels.matrix import confusions, estimate, expected_error

NOISYNER = [f"set{number}" for number in range(1, 8)]
NOISEBENCH = ["expert", "crowdbest", "crowd", "distant", "weak", "llm"]
SIZES = {"variable": (100, 400, 1000), "fixed": (10, 40, 100), "sentences": (50, 200)}
DRAWS = 20_000

Job = tuple[str, Callable[[], dict]]


def tags_in(path: Path) -> list[list[str]]:
    return [tags for document in gritner.read(path) for tags in corpora.tags_of(document) if tags]


def matrix_error(bench: Bench, name: str) -> dict:
    """Tokens are drawn with replacement, as the formulas assume."""
    classes, rng = ["", "LOC", "ORG", "PER"], np.random.default_rng(0)
    sides = (tags_in(bench.data / "noisyner" / side / "train.tsv") for side in ("clean", name))
    true, given = (np.array([classes.index(tag[2:]) for tags in side for tag in tags]) for side in sides)
    counts = confusions(true, given, len(classes))
    noise, errors = estimate(counts), {}
    for sampling, size in ((kind, size) for kind in ("variable", "fixed") for size in SIZES[kind]):
        if sampling == "fixed":
            sizes, drawn = np.full(len(classes), size), rng.multinomial(size, noise, (DRAWS, len(classes)))
        else:
            sizes = size * counts.sum(axis=1) / counts.sum()
            drawn = rng.multinomial(size, counts.ravel() / counts.sum(), DRAWS).reshape(DRAWS, *counts.shape)
        observed = np.square(estimate(drawn) - noise).sum(axis=(1, 2)).mean()
        errors[f"{sampling} {size}"] = [round(expected_error(noise, sizes, sampling), 5), round(observed, 5)]
    return {"errors": errors}


def bilstm_dev(bench: Bench) -> Path:
    """Scoring the whole dev set would take longer than training does."""
    gritner.sample(bench.data / "noisyner" / "clean" / "dev.tsv", path := bench.work / "dev.tsv", n=200)
    return path


def probed(bench: Bench, corpus: str, name: str, method: str, sampling: str, size: int, seeds: int) -> dict:
    folder, is_estonian = bench.data / corpus, corpus == "noisyner"
    scores = gritner.probe(
        folder / name / "train.tsv",
        folder / "clean" / "train.tsv",
        folder / ("clean/test.tsv" if is_estonian else "test.tsv"),
        dev=bilstm_dev(bench) if method == "bilstm" else None,
        methods=[method],
        sampling=sampling,
        size=size,
        seeds=seeds,
        encoder="xlm-roberta-base" if is_estonian else "roberta-base",
    )[method]
    figures = {
        metric: [round(one[key] or 0, 2) for key in ("mean", "deviation")] for metric, one in scores.items()
    }
    return figures | {"seeds": seeds}


def _probe_jobs(bench: Bench, corpus: str, cells: list[tuple], seeds: int) -> Iterator[Job]:
    """These two methods never see the noisy labels, so one run serves every set."""
    for name, method, sampling, size in cells:
        name = "clean" if method in ("clean-only", "all-clean") else name
        title = f"{corpus} {name} {method} {sampling} {size}, {seeds} seeds"
        yield title, partial(probed, bench, corpus, name, method, sampling, size, seeds)


def noisyner(bench: Bench, seeds: int | None) -> Iterator[Job]:
    yield from ((f"matrix {name}", partial(matrix_error, bench, name)) for name in NOISYNER)
    samples = [(sampling, size) for sampling, sizes in SIZES.items() for size in sizes]
    cells = [
        (name, method, *one)
        for name, method, one in product(NOISYNER, ("clean-only", "noise-layer"), samples)
    ]
    yield from _probe_jobs(bench, "noisyner", cells, seeds or 50)


def bilstm(bench: Bench, seeds: int | None) -> Iterator[Job]:
    yield from _probe_jobs(bench, "noisyner", [("set7", "bilstm", "fixed", 10)], seeds or 50)


def frozen(bench: Bench, seeds: int | None) -> Iterator[Job]:
    for corpus, names in [("noisebench", NOISEBENCH), ("noisyner", NOISYNER)]:
        methods = ("clean-only", "all-clean", "noisy-only", "relabelled")
        cells = [(name, method, "sentences", 200) for name, method in product(names, methods)]
        yield from _probe_jobs(bench, corpus, cells, seeds or 3)


def audited(bench: Bench, given: Path, true: Path, model: str | None) -> dict:
    """A sentence is as suspect as its worst span. cleanlab gets the same predictions."""
    found, path = [], bench.work / "probabilities.npy"
    seconds = timed(lambda: found.extend(gritner.audit(given, model=model, probabilities=path)))
    tags = tags_in(given)
    is_wrong = [ours != theirs for ours, theirs in zip(tags, tags_in(true), strict=True)]
    scores = np.zeros(len(tags))
    np.maximum.at(scores, [one["sentence"] for one in found], [one["score"] for one in found])
    types = sorted({tag[2:] for own in tags for tag in own} - {""})
    order = ["O", *(f"{prefix}-{label}" for label in types for prefix in "BI")]
    chances = np.split(np.load(path), np.cumsum([len(own) for own in tags[:-1]]))
    peer, _ = get_label_quality_scores([[order.index(tag) for tag in own] for own in tags], chances)
    precisions = [round(average_precision_score(is_wrong, one), 3) for one in (scores, -peer)]
    return {
        "gritner": precisions[0],
        "cleanlab": precisions[1],
        "wrong": sum(is_wrong),
        "seconds": round(seconds),
    }


def audit(bench: Bench, _: int | None) -> Iterator[Job]:
    for name in NOISEBENCH:
        given, true = (bench.data / "noisebench" / side / "train.tsv" for side in (name, "clean"))
        yield f"audit {name}", partial(audited, bench, given, true, None)
    given, true = (bench.data / side / "test.conll" for side in ("conll03", "conllpp"))
    yield "audit conll++", partial(audited, bench, given, true, "dslim/bert-base-NER")


def fine_tuned(bench: Bench, title: str, make: Callable[[], tuple[Path, Path, dict]], minutes: float) -> dict:
    train, test, settings = make()
    model = bench.work / "models" / title.replace(" ", "_")
    if not (model / "README.md").exists():
        gritner.train(train, model, minutes=minutes, estimate=False, **settings)
    report = json.loads((model / "gritner.json").read_bytes())["report"]
    result = {"f1": bench.f1(model, test), "minutes": report["minutes"], "epochs": report["epochs"]}
    shutil.rmtree(model)
    return result


def tuned(bench: Bench, minutes: float) -> Iterator[Job]:
    """No run gets clean dev data: each holds out part of its own training data."""
    folder = bench.data / "noisebench"

    def checked(source: Path) -> Path:
        gritner.sample(source, path := bench.work / f"checked-{source.stem}.conll", n=200)
        return path

    def with_typos(source: Path, seed: int) -> Path:
        """One seed gives every label set the same words."""
        gritner.corrupt(
            source, path := bench.work / f"typos-{source.parent.name}-{source.name}", typos=0.2, seed=seed
        )
        return path

    def both_dirty(settings: Callable[[], dict]) -> tuple[Path, Path, dict]:
        return with_typos(folder / "distant" / "train.tsv", 1), with_typos(test, 3), settings()

    true, test = folder / "clean" / "train.tsv", folder / "test.tsv"
    runs: dict[str, Callable[[], tuple[Path, Path, dict]]] = {
        name: lambda name=name: (folder / name / "train.tsv", test, {"clean": checked(true)})
        for name in ("crowd", "distant", "llm")
    }
    runs["clean-only"] = lambda: (checked(true), test, {})
    runs["all-clean"] = lambda: (true, test, {})
    runs["bond"] = lambda: (
        bench.data / "bond" / "train.tsv",
        bench.data / "conll03" / "test.conll",
        {"noisy_labels": True},
    )
    runs["typos and distant"] = partial(both_dirty, lambda: {"clean": checked(with_typos(true, 1))})
    runs["typos and distant, plain"] = partial(both_dirty, lambda: {"paper": True})
    for name, make in runs.items():
        title = f"tuned {name}, {minutes:g} minutes"
        yield title, partial(fine_tuned, bench, title, make, minutes)


def main() -> None:
    experiments = {one.__name__: one for one in (noisyner, bilstm, frozen, audit, tuned)}
    parser = options(__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--work", type=Path, required=True, help="a folder for data and models")
    parser.add_argument("--only", default="*", help="a pattern for the jobs' names")
    parser.add_argument("--seeds", type=int, help="fewer than the experiment asks for")
    parser.add_argument("--minutes", type=float, default=30, help="for each fine-tuned model")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gritner").setLevel(logging.INFO)
    arguments.work.mkdir(parents=True, exist_ok=True)
    budget = arguments.minutes if arguments.experiment == "tuned" else arguments.seeds
    for name, job in experiments[arguments.experiment](Bench(arguments.data, arguments.work, None), budget):
        if fnmatch(name, arguments.only) and name not in finished():
            record(name, job())


if __name__ == "__main__":
    main()
