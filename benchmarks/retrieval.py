"""Recall and speed of the three retrievers, on sentences that no encoder was trained on."""

import json
import random
import tempfile
from pathlib import Path

import bert_score
import bm25s
import corpora
import numpy as np
import sentencex
from common import options, save, timed

import gritner
from gritner import Document

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
HELD_OUT, QUERIES, TRAINING = 100_000, 2000, 230_000
SMALL_HELD_OUT, SMALL_QUERIES, SMALL_PAIRS = 2000, 300, 2000
TYPOS, OCR = [{"typos": level} for level in (0.1, 0.2, 0.3)], [{"ocr": level} for level in (1, 2, 3, 4)]


class Workbench:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        sentences: dict[str, None] = {}
        for article in corpora.wikipedia_articles(data):  # Whole articles go to one side or the other.
            found = (" ".join(one.split()) for one in sentencex.segment("en", article.text))
            sentences |= dict.fromkeys(one for one in found if 0 < len(one) < 1000)
            if len(sentences) > HELD_OUT + TRAINING:
                break
        self.held_out, self.training = list(sentences)[:HELD_OUT], list(sentences)[-TRAINING:]
        random.Random(0).shuffle(self.held_out)

    def written(self, sentences: list[str]) -> Path:
        groups = (sentences[first : first + 20] for first in range(0, len(sentences), 20))
        gritner.write(
            (Document.from_tokens(map(str.split, group)) for group in groups),
            path := self.folder / "text.jsonl",
        )
        return path

    def index(self, name: str, sentences: list[str], **settings: object) -> Path:
        gritner.index(self.written(sentences), self.folder / name, **settings)
        return self.folder / name

    def noisy(self, sentences: list[str], noise: dict) -> list[str]:
        gritner.corrupt(self.written(sentences), self.folder / "noisy.jsonl", seed=1, **noise)
        return corpora.sentences_of(list(gritner.read(self.folder / "noisy.jsonl")))

    def recall(
        self,
        title: str,
        kb: Path,
        noises: list[dict],
        count: int,
        among: list[str] | None = None,
        k: int = 1,
        **settings: object,
    ) -> dict[str, object]:
        row: dict[str, object] = {"Retriever": title}
        clean, retriever, seconds = (
            (among or self.held_out)[:count],
            gritner.open_retriever(kb, **settings),
            0.0,
        )
        for noise in noises:
            queries, found = self.noisy(clean, noise), []
            seconds += timed(lambda queries=queries, found=found: found.extend(retriever.search(queries, k)))
            [(kind, level)] = noise.items()
            right = sum(
                hit.text == sentence for hits, sentence in zip(found, clean, strict=True) for hit in hits
            )
            row[f"{kind} {level}"] = round(right / count, 4)
        return row | {"Queries a second": round(count * len(noises) / seconds)}


def typos(bench: Workbench) -> tuple[str, str, list[dict[str, object]]]:
    trained = bench.index("trained", bench.training, dense=True)
    kb = bench.index("held-out", bench.held_out, dense=True, pairs=0)
    rows = [
        bench.recall("BM25, whole words", kb, TYPOS, QUERIES, whole_words=True),
        bench.recall("BM25, default", kb, TYPOS, QUERIES),
        bench.recall("Dense, light encoder, untrained", kb, TYPOS, QUERIES, retriever="dense"),
    ]
    bench.index("held-out", bench.held_out, dense=True, encoder=trained)
    rows.append(bench.recall("Dense, light encoder", kb, TYPOS, QUERIES, retriever="dense"))
    rows.append(
        bench.recall("Dense, clustered", trained, TYPOS, QUERIES, bench.training[::100], retriever="dense")
    )
    description = json.loads((trained / "gritner.json").read_bytes())["dense"]["index"]
    size = (trained / "dense" / "index.faiss").stat().st_size / TRAINING
    method = (
        f"Recall at 1 of the clean sentence among {HELD_OUT:,} Wikipedia sentences, for {QUERIES:,} noisy "
        "queries. The encoder was trained on other articles. The paper's XLM-RoBERTa-large has a published "
        f".994, .980 and .950. The last row searches the {TRAINING:,} training sentences instead, which are "
        f"enough to get the index {description}, at {size:.0f} bytes a sentence."
    )
    return "Finding the clean sentence through typos", method, rows


def ocr(bench: Workbench) -> tuple[str, str, list[dict[str, object]]]:
    trained = bench.index("trained", bench.training, dense=True, noise="ocr")
    rows = []
    for title, settings in [("untrained", {"pairs": 0}), ("trained on OCR pairs", {"encoder": trained})]:
        kb = bench.index("held-out", bench.held_out, dense=True, **settings)
        rows.append(bench.recall(f"Dense, light encoder, {title}", kb, OCR, SMALL_QUERIES, retriever="dense"))
    rows.append(bench.recall("BM25, default", kb, OCR, SMALL_QUERIES))
    method = (
        f"Recall at 1 among {HELD_OUT:,} held-out sentences, for {SMALL_QUERIES} queries that Tesseract read."
    )
    return "Finding the clean sentence through OCR errors", method, rows


def transformer(bench: Workbench) -> tuple[str, str, list[dict[str, object]]]:
    trained = bench.index(
        "trained", bench.training[:SMALL_PAIRS], dense=True, encoder=MINILM, pairs=SMALL_PAIRS
    )
    rows = []
    for title, settings in [
        ("untrained", {"encoder": MINILM, "pairs": 0}),
        ("trained", {"encoder": trained}),
    ]:
        kb = bench.index("held-out", bench.held_out[:SMALL_HELD_OUT], dense=True, **settings)
        rows.append(bench.recall(f"all-MiniLM-L6-v2, {title}", kb, TYPOS, SMALL_QUERIES, retriever="dense"))
    method = (
        f"Recall at 1 among {SMALL_HELD_OUT:,} held-out sentences, for {SMALL_QUERIES} queries, after "
        f"{SMALL_PAIRS:,} pairs."
    )
    return "Dense retrieval with a transformer", method, rows


def peers(bench: Workbench) -> tuple[str, str, list[dict[str, object]]]:
    queries = bench.noisy(bench.held_out[:QUERIES], TYPOS[0])
    ours, theirs = (
        gritner.open_retriever(bench.index("held-out", bench.held_out), whole_words=True),
        bm25s.BM25(),
    )
    quiet = {"show_progress": False}
    theirs.index(bm25s.tokenize(bench.held_out, stopwords=None, **quiet), **quiet)
    seconds = min(
        timed(
            lambda threads=threads: theirs.retrieve(
                bm25s.tokenize(queries, stopwords=None, **quiet),
                bench.held_out,
                k=10,
                n_threads=threads,
                **quiet,
            )
        )
        for threads in (0, -1)
    )
    speeds = [
        (
            "BM25, whole words",
            "bm25s",
            QUERIES / min(timed(lambda: ours.search(queries)) for _ in range(2)),
            QUERIES / seconds,
            None,
        )
    ]

    sentences = corpora.sentences_of(corpora.load(bench.data, "typos/0.2", "train"))
    queries = corpora.sentences_of(corpora.load(bench.data, "typos/0.2", "dev"))[::16]
    kb, scorer, sample = (
        bench.index("train", sentences),
        bert_score.BERTScorer(MINILM, num_layers=6),
        sentences[::10],
    )
    on_pairs = len(sample) / len(sentences) / timed(lambda: scorer.score([queries[1]] * len(sample), sample))
    found: dict[bool, list] = {}
    for exact in (True, False):
        retriever = gritner.open_retriever(kb, "self", exact=exact)
        retriever.search(queries[:2])
        seconds = timed(
            lambda exact=exact, retriever=retriever: found.setdefault(exact, retriever.search(queries))
        )
        kept = np.mean(
            [
                hit.score >= best[-1].score - 1e-5
                for hits, best in zip(found[exact], found[True], strict=True)
                for hit in hits
            ]
        )
        speeds.append(
            (
                f"Self, {'exact' if exact else 'shortlist'}",
                "bert-score",
                len(queries) / seconds,
                on_pairs,
                round(100 * float(kept), 1),
            )
        )
    rows = [
        {
            "Retriever": name,
            "Queries a second": round(own, 1),
            "Peer": peer,
            "Its queries a second": round(other, 3),
            "Ratio": round(own / other, 1),
            "Of the exact top 10, %": kept,
        }
        for name, peer, own, other, kept in speeds
    ]
    method = (
        f"The top 10, with their text. BM25 is over {HELD_OUT:,} sentences with typos 0.1 in the queries, "
        "and bm25s has its default backend, on one thread or all, whichever is faster; ours is the better "
        "of two runs. Self retrieval is over CoNLL-03's training set with typos 0.2; bert-score is timed "
        "on a tenth of one query's pairs."
    )
    return "Retrieval speed beside peers", method, rows


def main() -> None:
    tables = {table.__name__: table for table in (typos, ocr, transformer, peers)}
    parser = options(__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables), help=f"any of {', '.join(tables)}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(arguments.data, Path(folder))
        for name in arguments.tables:
            title, method, rows = tables[name](bench)
            save(f"retrieval_{name}", title, method, f"python benchmarks/retrieval.py {name}", rows)


if __name__ == "__main__":
    main()
