"""Training and scoring one model, at most once. Finished runs are kept in results/runs.json."""

import json
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import corpora
import spelling
from common import RESULTS, hardware

import gritner
from gritner import Document
from gritner.model.source import NEWS_MODEL

LEDGER = RESULTS / "runs.json"
SPLITS = ("train", "dev", "test")
HIPE = {"topres19th": "topres19th-{}-en", "hipe-de": "hipe2020-{}-de"}
KB = "KB"  # In a run's options, this stands for the knowledge base's folder.


@dataclass(frozen=True)
class Run:
    corpus: str  # conll03, wnut17, or a key of HIPE.
    noise: str  # clean, typos0.2 or ocr4, which may go on with +hunspell or +hunspell+check.
    method: str
    options: dict = field(default_factory=dict)  # For `train`, or for `harden` if they have "text".
    tests: tuple[str, ...] = ()  # The noises of the test sets to score.
    seed: int = 0
    documents: int | None = None  # Train on only the first so many.

    @property
    def name(self) -> str:
        budget = "".join(
            f" {self.options[unit]:g} {unit}" for unit in ("minutes", "epochs") if unit in self.options
        )
        return f"{self.corpus} {self.noise} {self.method}{budget} seed {self.seed}"

    def within(self, minutes: float | None) -> "Run":
        if minutes is None or self.options.get("minutes", 0) <= minutes:
            return self
        return replace(self, options=self.options | {"minutes": minutes})


def finished() -> dict[str, dict]:
    return json.loads(LEDGER.read_bytes()) if LEDGER.exists() else {}


def record(name: str, result: dict) -> None:
    results = finished() | {name: result | {"hardware": hardware()}}
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(results[key])}" for key in sorted(results))
    (draft := LEDGER.with_suffix(".partial")).write_text(f"{{\n{lines}\n}}\n", "utf-8")
    draft.replace(LEDGER)
    print(name, result, flush=True)


@dataclass
class Bench:
    data: Path
    work: Path
    kb: Path | None

    def file(self, corpus: str, noise: str, split: str) -> Path:
        """Each split has its own seed, so that no two share their noise."""
        if corpus in HIPE:
            return self.data / "hipe2022" / f"HIPE-2022-v2.1-{HIPE[corpus].format(split)}.tsv.gz"
        clean, path = (
            self.data / corpus / f"{split}.conll",
            self.work / "data" / f"{corpus}-{noise}-{split}.conll",
        )
        kind, _, correction = noise.partition("+")
        if noise == "clean" or path.exists():
            return clean if noise == "clean" else path
        if correction:
            oracle = clean if correction.endswith("check") else None
            gritner.write(_spell_checked(self.file(corpus, kind, split), oracle), path)
        else:
            level = {"ocr": int(kind[3:])} if kind.startswith("ocr") else {"typos": float(kind[5:])}
            gritner.corrupt(clean, path, seed=1 + SPLITS.index(split), **level)
        return path

    def f1(self, model: Path, test: Path, **options: object) -> float:
        tagged = gritner.load(model, **options).pipe(gritner.read(test))
        return round(gritner.score(test, tagged)["f1"], 2)

    def perform(self, run: Run, keep: bool = False) -> None:
        if run.name in finished():
            return
        model = self.work / "models" / run.name.replace(" ", "_")
        options = {key: self.kb if value == KB else value for key, value in run.options.items()}
        if KB in run.options.values() and self.kb is None:
            raise SystemExit("This needs --kb, the knowledge base that benchmarks/indexing.py builds.")
        if not (model / "README.md").exists():
            self._train(run, model, options)
        manifest = json.loads((model / "gritner.json").read_bytes())
        report = manifest["report"]
        result = {key: getattr(run, key) for key in ("corpus", "noise", "method", "seed")}
        result["has_threshold"] = manifest["calibration"]["threshold"] is not None
        result |= {key: report[key] for key in ("minutes", "epochs", "history")}
        result["dev"] = {view: round(scores["f1"], 2) for view, scores in report["scores"].items()}
        result["test"] = {noise: self._test(run, model, noise, options) for noise in run.tests}
        record(run.name, result)
        if not keep:
            shutil.rmtree(model)

    def _train(self, run: Run, model: Path, options: dict) -> None:
        train, dev = (self.file(run.corpus, run.noise, split) for split in SPLITS[:2])
        if "text" in options:
            text = [train, *(self.data / name for name in options["text"])]
            gritner.harden(NEWS_MODEL, output=model, seed=run.seed, **options | {"text": text})
            return
        if options.get("retriever") == "gold":
            options = options | {"gold": self.file(run.corpus, "clean", "train")}
            options["gold_dev"] = self.file(run.corpus, "clean", "dev")
        dev_size = 1 if run.documents == 1 else None
        train, dev = list(gritner.read(train))[: run.documents], list(gritner.read(dev))[:dev_size]
        gritner.train(train, model, dev=dev, seed=run.seed, **options)

    def _test(self, run: Run, model: Path, noise: str, options: dict) -> dict[str, float]:
        gold, retriever = self.file(run.corpus, noise, "test"), options.get("retriever")
        if "text" in options:  # Not the paper's setting in any scope.
            return {"document": self.f1(model, gold)}
        scores = {"sentence": self.f1(model, gold, scope="sentence", retrieve=False)}
        if retriever:
            given = {"gold": self.file(run.corpus, "clean", "test")} if retriever == "gold" else {}
            scores["retrieval"] = self.f1(model, gold, scope="sentence", kb=options.get("kb"), **given)
        elif not options.get("paper") and (noise == run.noise or options.get("fast")):
            scores["document"] = self.f1(model, gold)
        return scores


def _spell_checked(noisy: Path, oracle: Path | None) -> list[Document]:
    """Hunspell's first suggestions. With the clean text as an oracle, only the right ones are taken."""
    documents = list(gritner.read(noisy))
    words = {word for one in documents for word in one.text.split() if word.isalpha()}
    fixes = {word: "".join(fix.split()) for word, fix in spelling.hunspell(sorted(words)).items()}
    checked = []
    for document, truth in zip(documents, gritner.read(oracle or noisy), strict=True):
        sentences = [
            [
                fixes[word] if word in fixes and (oracle is None or fixes[word] == meant) else word
                for word, meant in zip(document.token_texts(own), truth.token_texts(clean), strict=True)
            ]
            for own, clean in zip(document.sentences, truth.sentences, strict=True)
        ]
        checked.append(Document.from_tokens(sentences, corpora.tags_of(document)))
    return checked
