"""Turn the finished runs in results/runs.json into tables. A run that is not there has no row."""

import re
from collections import defaultdict
from statistics import fmean, stdev

from common import save
from runs import finished

import gritner

Rows = list[dict[str, object]]

# XLM-RoBERTa-large: without context, and at its best.
PUBLISHED = {
    "conll03": {"clean": (92.98, 93.54), "typos0.1": (88.82, 89.62), "typos0.2": (84.37, 85.81)}
    | {"typos0.3": (79.53, 80.54), "ocr4": (79.83, 80.79)},
    "wnut17": {"clean": (58.21, 60.61), "typos0.1": (46.26, 48.47), "typos0.2": (33.45, 37.09)}
    | {"typos0.3": (24.72, 28.87), "ocr4": (35.24, 38.49)},
    "topres19th": {"clean": (None, 78.7)},
    "hipe-de": {"clean": (None, 79.4)},
}
CORPORA = {
    "conll03": "CoNLL-03",
    "wnut17": "WNUT-17",
    "topres19th": "HIPE topres19th",
    "hipe-de": "HIPE German",
}


def named(prefix: str) -> dict[str, dict]:
    return {name.removeprefix(prefix): run for name, run in finished().items() if name.startswith(prefix)}


def spread(figures: list[float] | None) -> str | None:
    return figures and f"{figures[0]:.1f} ± {figures[1]:.1f}"


def time_taken(run: dict) -> str:
    processor, cores, _ = run["hardware"].rsplit(", ", 2)
    return f"{run['minutes']} on {cores}{' with VNNI' if processor.endswith('with VNNI') else ''}"


def trained() -> Rows:
    return [
        {
            "Corpus": CORPORA[run["corpus"]],
            "Recipe": run["method"],
            "Trained on": run["noise"],
            "Minutes": time_taken(run),
            "Epochs": run["epochs"],
            "Threshold": "yes" if run.get("has_threshold") else "no",
            "Tested on": noise,
            "Sentence scope": scores.get("sentence"),
            "Document scope": scores.get("document"),
            "Published": " / ".join(str(one) for one in PUBLISHED[run["corpus"]].get(noise, ()) if one),
        }
        for run in finished().values()
        if ":" not in run.get("method", ":")
        for noise, scores in run["test"].items()
    ]


def ablation() -> Rows:
    return [
        {"Varied": kind, "Run": name, "Dev F1": run["dev"]["original"]}
        for run in finished().values()
        for kind, _, name in [run.get("method", "").partition(": ")]
        if kind in ("ablation", "encoder")
    ]


def curve() -> Rows:
    runs = named("curve ").items()
    return [
        {"Run": name, "Minutes": time_taken(run | {"minutes": minutes}), "Dev F1": f1}
        for name, run in runs
        for minutes, f1 in run["points"]
    ]


def methods() -> Rows:
    groups: dict[tuple, list[dict]] = defaultdict(list)
    for run in finished().values():
        encoder, _, method = run.get("method", "").partition(": ")
        for noise, scores in run["test"].items() if method else ():
            epochs = round(run["epochs"], 1)
            groups[run["corpus"], run["noise"], noise, encoder, epochs, method].append(scores)
    rows = []
    for (corpus, noise, tested, encoder, epochs, method), seeds in groups.items():
        row = {"Corpus": CORPORA[corpus], "Trained on": noise, "Tested on": tested, "Encoder": encoder}
        row |= {"Epochs": epochs, "Method": method, "Seeds": len(seeds)}
        for title, view in [("Original view", "sentence"), ("Retrieval view", "retrieval")]:
            scores = [one[view] for one in seeds if view in one]
            row[title] = spread([fmean(scores), stdev(scores)]) if scores[1:] else next(iter(scores), None)
        plain = noise.partition("+")[0], tested.partition("+")[0]
        baseline = [
            one["sentence"] for one in groups.get((corpus, *plain, encoder, epochs, "no context"), ())
        ]
        own = [one.get("retrieval", one["sentence"]) for one in seeds]
        is_better = None
        if method != "no context" and own[1:] and baseline[1:]:
            is_better = "yes" if gritner.compare(own, baseline)["significant"] else "no"
        rows.append(row | {"Beats no context": is_better})
    return rows


def contrastive() -> Rows:
    return [
        {"Encoder trained on": name, "Noise": noise}
        | {f"Recall {row['Retriever']}": row[noise] for row in run["recall"]}
        for name, run in named("contrastive ").items()
        for noise in run["recall"][0]
        if noise.startswith(("typos", "ocr"))
    ]


def matrix() -> Rows:
    return [
        {"Set": name}
        | {
            f"Largest gap, {sampling} sampling, %": round(
                max(
                    100 * abs(a - b) / b
                    for size, (a, b) in run["errors"].items()
                    if size.startswith(sampling)
                ),
                1,
            )
            for sampling in ("variable", "fixed")
        }
        for name, run in named("matrix ").items()
    ]


def probes(corpus: str) -> dict[tuple[str, str, str, int], dict]:
    """By label set, method, sample and seeds."""
    found = (
        (re.fullmatch(r"(\S+) (\S+) (.+), (\d+) seeds", name), run)
        for name, run in named(f"{corpus} ").items()
    )
    return {(*match.groups()[:3], int(match[4])): run for match, run in found}


def sample_order(sample: str) -> tuple[str, int]:
    return sample.split()[0], int(sample.split()[1])


def noise_layer() -> Rows:
    cells = {key: run for key, run in probes("noisyner").items() if key[3] > 3 or key[1] == "bilstm"}
    samples = sorted({sample for _, _, sample, _ in cells}, key=sample_order)
    return [
        {"Labels": name, "Method": method, "Seeds": seeds, "Score": metric}
        | {sample: spread(cells.get((name, method, sample, seeds), {}).get(metric)) for sample in samples}
        for metric in ("f1", "token_f1")
        for name, method, seeds in sorted({(name, method, seeds) for name, method, _, seeds in cells})
    ]


def gap_closed(f1: float, clean_only: float, all_clean: float) -> int:
    return round(100 * (f1 - clean_only) / (all_clean - clean_only))


def frozen() -> Rows:
    rows = []
    for corpus in ("noisebench", "noisyner"):
        f1 = {key[:2]: run["f1"][0] for key, run in probes(corpus).items() if key[2:] == ("sentences 200", 3)}
        for name in [name for name, method in f1 if method == "relabelled"]:
            low, high, ours = f1["clean", "clean-only"], f1["clean", "all-clean"], f1[name, "relabelled"]
            row = {"Labels": f"{corpus} {name}", "Noisy only": f1[name, "noisy-only"], "Clean only": low}
            row |= {"Relabelled": ours, "All clean": high}
            rows.append(row | {"Gap closed, %": gap_closed(ours, low, high)})
    return rows


def tuned() -> Rows:
    runs = {name.rpartition(", ")[0]: run for name, run in named("tuned ").items()}
    low, high = (runs.get(name, {}).get("f1") for name in ("clean-only", "all-clean"))
    within_gap = ("crowd", "distant", "llm") if low and high else ()
    return [
        {"Labels": name, "Minutes": time_taken(run), "Epochs": run["epochs"], "F1": run["f1"]}
        | {"Gap closed, %": gap_closed(run["f1"], low, high) if name in within_gap else None}
        for name, run in runs.items()
    ]


def audit() -> Rows:
    return [
        {
            "Labels": name,
            "Wrong sentences": run["wrong"],
            "audit": run["gritner"],
            "cleanlab": run["cleanlab"],
        }
        for name, run in named("audit ").items()
    ]


TABLES = {
    trained: (
        "Trained models",
        "training.py ours, quick, harden or fast",
        "Entity F1 on whole test sets, from one seed. A model trained on a noise never saw the clean text, "
        "so its sentence-scope figure is in the paper's setting; harden starts from dslim/bert-base-NER, "
        "which did see it. Runs use the Wikipedia knowledge base with typed names unless they say "
        "otherwise or are in German. For HIPE, clean means its real OCR with no noise added. "
        "The published figures are XLM-RoBERTa-large trained on the tested noise, without "
        "context and at its best, or the best of HIPE-2022. They were not re-run here, and our OCR 4 is "
        "[harsher than theirs](noise.md#ocr). The processor with VNNI trains in bfloat16. Harden fits no "
        "threshold. The other rows without one, and the next three tables, measured our recipe with a "
        "fitted bias on O in its place, which scored lower on dev data.",
    ),
    ablation: (
        "What each part of the recipe is worth",
        "training.py ablation",
        "Trained on the first 200 documents of CoNLL-03 with typos 0.2, and scored on its whole dev set "
        "with the same noise. Parts are varied on the small model, for three epochs, and encoders for one "
        "epoch. There is one seed, so half a point may be chance.",
    ),
    curve: (
        "F1 against minutes of training",
        "curve.py --documents 200 --epochs 2 --shares 0.12 0.25",
        "RoBERTa-base on CoNLL-03 with typos 0.2, scored on every fourth dev document. The plain run is "
        "transformers' Trainer at its default rate, with batches of 16 grouped by length; its time leaves "
        "out loading and scoring. It shared its core with another job for about two minutes. Ours has no "
        "knowledge base, and its time leaves out nothing.\n\n![Dev F1 "
        "against minutes](curve.png)",
    ),
    methods: (
        "The paper's methods",
        "training.py side_by_side or paper",
        "Entity F1 on whole test sets in sentence scope. The last column is `compare` at its defaults. To "
        "fit a CPU, every MiniLM run is short and has its lower three layers frozen, and context is cut to "
        "128 subtokens. The paper's methods have a rate of 6e-4, and ours its default. BM25, dense "
        "retrieval (with the light encoder) and ours use data/wikipedia. Seeds differ so much that one "
        "run says little.",
    ),
    contrastive: (
        "The dense encoder's batch size and rate",
        "training.py contrastive",
        "XLM-RoBERTa-large. Recall of the clean sentence among 100,000 that it was not trained on.",
    ),
    matrix: (
        "Predicted against simulated error of the noise matrix",
        "labels.py noisyner",
        "NoisyNER's training set, 20,000 draws with replacement for each of 100, 400 and 1,000 tokens, or "
        "10, 40 and 100 of each class.\n\n![Predicted against observed error](matrix-error.png)",
    ),
    noise_layer: (
        "NoisyNER with the paper's noise layer",
        "labels.py noisyner or bilstm",
        "Mean and deviation on the test set, for each kind and size of clean sample. Features are "
        "XLM-RoBERTa-base's frozen ninth layer, or for the BiLSTM its embeddings; that model's epoch is "
        "chosen on 200 dev sentences. Fixed sampling overstates how common names are, which is why "
        "clean-only is so low there. With larger random samples, the noise layer mostly loses to it."
        "\n\n![F1 against the clean sample's size](clean-size.png)",
    ),
    frozen: (
        "Relabelling, on frozen features",
        "labels.py frozen",
        "Test F1, as the mean over three samples of 200 clean sentences. Features are the ninth layer of "
        "RoBERTa-base, or XLM-RoBERTa-base for NoisyNER. The gap runs from clean only to all clean. "
        "Settings were chosen on the training and dev sets. Every column is the same small network on the "
        "same features; only the networks that relabel also see each token's surroundings.",
    ),
    tuned: (
        "Relabelling, then fine-tuning",
        "labels.py tuned",
        "Test F1 of `train --clean --no-estimate` with one sample of 200 sentences on NoiseBench, "
        "and of `train "
        "--noisy-labels` on BOND's labels, for which BOND has a published 81.48. No run has clean dev data "
        "or a knowledge base. The typos are at 0.2, in training and test text, and plain is `--paper` on "
        "the noisy labels. Settings were chosen on NoiseBench, whose text is part of BOND's.",
    ),
    audit: (
        "Finding wrong labels",
        "labels.py audit",
        "Average precision of finding the sentences that have a wrong label, beside cleanlab 2.9 on the "
        "same predictions. The NoiseBench rows use no model, and are the sets that audit was tuned on. "
        "Encoding their 68,000 tokens takes about a minute, once, and the rest took under 20 seconds on "
        "one core. The conll++ row is CoNLL-03's test set, judged by dslim/bert-base-NER together with "
        "cross-validation on that set's own labels. With a model, audit ranks as cleanlab does, which was "
        "chosen because it is the better on this set: audit's own ranking scored 0.516.",
    ),
}


def main() -> None:
    for table, (title, command, method) in TABLES.items():
        runs = (run for run in finished().values() if ("method" in run) == command.startswith("training.py"))
        machines = {re.sub(r", \d+ cores?", "", run["hardware"]) for run in runs}
        if rows := table():
            save(
                f"runs_{table.__name__}",
                title,
                method,
                f"python benchmarks/{command}",
                rows,
                " or ".join(sorted(machines)),
            )


if __name__ == "__main__":
    main()
