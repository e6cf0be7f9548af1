"""Fine-tuning on few or cheap labels: CrossNER, BC5CDR from name lists, NoiseBench, and the estimate.

It goes on from where it stopped, and saves a table of the runs that have been made.
"""

import logging
import shutil
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean

from checking import read
from common import options, save
from runs import Bench, finished, record

import gritner

PREFIX = "own types: "
FIELDS = ("ai", "literature", "music", "politics", "science")
SAMPLES = range(3)

Plan = tuple[Path, Path, dict]  # Training data, test data, and the options of `train`.
Job = tuple[str, float, Callable[[], Plan]]  # With its minutes.


def checked(bench: Bench, true: Path, size: int, seed: int) -> Path:
    path = bench.work / f"checked-{true.parent.name}-{size}-{seed}.conll"
    gritner.sample(true, path, n=size, seed=seed)
    return path


def crossner(bench: Bench) -> Iterator[Job]:
    """The dev sets are larger than the training sets, so no run gets one."""
    for field in FIELDS:
        train, test = (bench.data / "crossner" / field / f"{split}.txt.gz" for split in ("train", "test"))
        yield f"crossner {field}", 2, lambda train=train, test=test: (train, test, {})


def bc5cdr(bench: Bench) -> Iterator[Job]:
    """The lists are the names in the dev set, and the raw text is the training set."""
    true, dev, test = (bench.data / "bc5cdr" / f"{split}.tsv.gz" for split in ("train", "devel", "test"))

    def plan(seed: int) -> Plan:
        names = {
            (label, " ".join(one.words[start:end])) for one in read(dev) for start, end, label in one.spans
        }
        lists = {label: bench.work / f"{label}.txt" for label, _ in sorted(names)}
        for label, path in lists.items():
            path.write_text("\n".join(sorted(name for own, name in names if own == label)), "utf-8")
        if not (distant := bench.work / "bc5cdr-distant.conll").exists():
            gritner.label(
                true, distant, names=[f"{label}={path}" for label, path in lists.items()], repair=False
            )
        return distant, test, {"clean": checked(bench, true, 150, seed)}

    yield from ((f"bc5cdr lists, sample {seed}", 15, partial(plan, seed)) for seed in SAMPLES)


def noisebench(bench: Bench) -> Iterator[Job]:
    """The text is CoNLL's, so the encoder must be one that never learnt its labels."""
    folder = bench.data / "noisebench"
    true, test = folder / "clean" / "train.tsv", folder / "test.tsv"

    def plan(name: str, seed: int) -> Plan:
        sample = checked(bench, true, 200, seed)
        return (
            (sample, test, {})
            if name == "clean-only"
            else (folder / name / "train.tsv", test, {"clean": sample})
        )

    yield "noisebench all-clean", 30, lambda: (true, test, {})
    for seed, name in product(SAMPLES, ("clean-only", "crowd", "distant", "llm")):
        yield f"noisebench {name}, sample {seed}", 30, partial(plan, name, seed)


def noisyner(bench: Bench) -> Iterator[Job]:
    """More runs for the estimate, in another language."""
    folder = bench.data / "noisyner"

    def plan(name: str, seed: int) -> Plan:
        sample = checked(bench, folder / "clean" / "train.tsv", 200, seed)
        return folder / name / "train.tsv", folder / "clean" / "test.tsv", {"clean": sample, "language": "et"}

    for seed, name in product(SAMPLES, ("set1", "set4", "set7")):
        yield f"noisyner {name}, sample {seed}", 15, partial(plan, name, seed)


def trained(bench: Bench, name: str, plan: Plan, **settings: object) -> dict:
    train, test, own = plan
    model = bench.work / "models" / name.replace(" ", "_")
    report = gritner.train(train, model, **settings, **own)
    estimate = report["estimate"] and [report["estimate"][key] for key in ("f1", "low", "high")]
    result = {"f1": bench.f1(model, test), "estimate": estimate, "minutes": report["minutes"]}
    shutil.rmtree(model)
    return result


def table() -> list[dict[str, object]]:
    """Samples of one run are averaged."""
    groups: dict[str, list[dict]] = {}
    for name, run in finished().items():
        if name.startswith(PREFIX):
            groups.setdefault(name.removeprefix(PREFIX).partition(", sample")[0], []).append(run)
    f1 = {name: mean(run["f1"] for run in runs) for name, runs in groups.items()}
    least, most = (f1.get(f"noisebench {name}") for name in ("clean-only", "all-clean"))
    rows = []
    for name, runs in groups.items():
        intervals = [(*run["estimate"][1:], run["f1"]) for run in runs if run["estimate"]]
        has_gap = intervals and least and most and name.startswith("noisebench")
        rows.append(
            {
                "Run": name,
                "Samples": len(runs),
                "Minutes": round(mean(run["minutes"] for run in runs), 1),
                "Test F1": round(f1[name], 1),
                "Gap closed, %": round(100 * (f1[name] - least) / (most - least)) if has_gap else None,
                "Intervals that hold it": sum(a <= own <= b for a, b, own in intervals)
                if intervals
                else None,
                "Half width": round(mean(b - a for a, b, _ in intervals) / 2, 1) if intervals else None,
            }
        )
    return rows


def main() -> None:
    experiments = {one.__name__: one for one in (crossner, bc5cdr, noisebench, noisyner)}
    parser = options(__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--work", type=Path, required=True, help="a folder for data and models")
    parser.add_argument("--only", default="*", help="a pattern for the jobs' names")
    parser.add_argument("--minutes", type=float, help="in place of each experiment's own")
    parser.add_argument("--encoder", help="where training starts; it must never have seen the corpus")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gritner").setLevel(logging.INFO)
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.data, arguments.work, None)
    for name, minutes, plan in experiments[arguments.experiment](bench):
        if fnmatch(name, arguments.only) and PREFIX + name not in finished():
            settings = {"minutes": arguments.minutes or minutes, "encoder": arguments.encoder}
            record(PREFIX + name, trained(bench, name, plan(), **settings))
    method = (
        "Test F1 of `train`, with no clean dev data. CrossNER has only its 100 or 200 training sentences. "
        "BC5CDR has lists of the dev set's names, the training text and 150 checked sentences. NoiseBench "
        "and NoisyNER have their wrong labels and 200 checked sentences. The gap runs from clean-only to "
        "all-clean."
    )
    if rows := table():
        save("own_types", "Your own types", method, "python benchmarks/own_types.py EXPERIMENT", rows)


if __name__ == "__main__":
    main()
