"""The data sets that benchmarks share, as lists of Documents."""

import gzip
import random
import tempfile
from functools import cache
from pathlib import Path

import gritner
from gritner import Document

# The default model's types, where a set has others.
LABEL_MAPS = {
    "wnut": {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
    | dict.fromkeys(["product", "creative-work", "MISC"]),
    "hipe": {"pers": "PER", "loc": "LOC", "org": "ORG"} | dict.fromkeys(["time", "prod", "MISC"]),
}


@cache
def load(data: Path, name: str, split: str, seed: int = 0) -> list[Document]:
    """`name` is clean, wnut, hipe, typos/LEVEL, ocr/LEVEL or nat2021/VARIANT."""
    kind, _, variant = name.partition("/")
    conll = data / "conll03" / f"{split}.conll"
    if kind == "nat2021":
        return _with_document_marks(data / name / f"{split}.tsv.gz", list(gritner.read(conll)))
    if kind in ("typos", "ocr"):
        with tempfile.TemporaryDirectory() as folder:
            noise = {"typos": float(variant)} if kind == "typos" else {"ocr": int(variant)}
            gritner.corrupt(conll, noisy := Path(folder, "noisy.conll"), seed=seed, **noise)
            return list(gritner.read(noisy))
    paths = {
        "clean": conll,
        "wnut": data / "wnut17" / f"{split}.conll",
        "hipe": data / "hipe2022" / f"HIPE-2022-v2.1-hipe2020-{split}-en.tsv.gz",
    }
    return list(gritner.read(paths[kind]))


def _with_document_marks(path: Path, clean: list[Document]) -> list[Document]:
    blocks = gzip.decompress(path.read_bytes()).decode().strip("\n").split("\n\n")
    sentences = iter([line.split("\t") for line in block.split("\n")] for block in blocks)
    documents = []
    for document in clean:
        own = [next(sentences) for _ in document.sentences]
        documents.append(
            Document.from_tokens(*([[row[side] for row in rows] for rows in own] for side in (0, 2)))
        )
    return documents


def sentences_of(documents: list[Document]) -> list[str]:
    return [" ".join(one.token_texts(tokens)) for one in documents for tokens in one.sentences]


def word_count(documents: list[Document]) -> int:
    return sum(len(tokens) for document in documents for tokens in document.sentences)


def wikipedia_articles(data: Path, seed: int = 0) -> list[Document]:
    articles = list(gritner.read(data / "wikipedia"))
    random.Random(seed).shuffle(articles)
    return articles


def tags_of(document: Document) -> list[list[str]]:
    """Each sentence's BIO tags, for a document that came tokenised."""
    tags = {token: "O" for tokens in document.sentences for token in tokens}
    entities = iter(document.entities)
    entity = next(entities, None)
    for token in tags:
        if entity and token.start >= entity.start:
            tags[token] = f"{'B' if token.start == entity.start else 'I'}-{entity.label}"
            entity = next(entities, None) if token.end >= entity.end else entity
    return [[tags[token] for token in tokens] for tokens in document.sentences]
