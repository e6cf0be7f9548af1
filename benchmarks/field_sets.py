"""Labelled text from many fields and languages, and how a tagger is scored on it."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import corpora
import numpy as np

import gritner
from gritner import Document
from gritner.document import Span, spans_from_tags, tags_from_spans
from gritner.metrics.scores import pairs
from gritner.noise.typos import with_typos

TYPES = {label: label for label in ("PER", "LOC", "ORG")}
TYPES |= {old: new for names in corpora.LABEL_MAPS.values() for old, new in names.items() if new}
BINS = 10
Row = tuple[list[str], list[str]]  # A sentence's words and tags.


class Field(NamedTuple):
    documents: list[Document]
    language: str = "en"  # For a peer. Ours is never told.
    by_overlap: bool = False


def scored_types(document: Document) -> Document:
    kept = [replace(one, label=TYPES[one.label]) for one in document.entities if one.label in TYPES]
    return replace(document, entities=kept)


def _rows(document: Document) -> list[Row]:
    return list(zip(map(document.token_texts, document.sentences), corpora.tags_of(document), strict=True))


def _document(rows: list[Row]) -> Document:
    return Document.from_tokens([words for words, _ in rows], [tags for _, tags in rows])


def _changed(documents: list[Document], change: Callable[[list[str], list[str]], Row]) -> list[Document]:
    changed = ([row for one in _rows(document) if (row := change(*one))[0]] for document in documents)
    return [_document(rows) for rows in changed if rows]


def _spoken(words: list[str], tags: list[str]) -> Row:
    is_kept = [any(map(str.isalnum, word)) for word in words]
    places = [0, *np.cumsum(is_kept).tolist()]
    spans = [Span(places[start], places[end], label) for start, end, label in spans_from_tags(tags)]
    kept = [word.lower() for word, keep in zip(words, is_kept, strict=True) if keep]
    return kept, tags_from_spans([span for span in spans if span.start < span.end], len(kept))


def _names_in_capitals(words: list[str], tags: list[str]) -> Row:
    return [word if tag == "O" else word.upper() for word, tag in zip(words, tags, strict=True)], tags


def web_variants(web: list[Document]) -> dict[str, Field]:
    rng = random.Random(0)
    return {
        "Web, lower case without punctuation": Field(_changed(web, _spoken)),
        "Web, typos 0.2": Field([with_typos(one, 0.2, rng) for one in web]),
        "Web, names in capitals": Field(_changed(web, _names_in_capitals)),
    }


def _read(path: Path, is_unordered: bool = False) -> list[Document]:
    """Where neighbouring sentences are from different texts, each is a document."""
    documents = [replace(scored_types(one), language=None) for one in gritner.read(path)]
    return [_document([row]) for one in documents for row in _rows(one)] if is_unordered else documents


def fields(data: Path, split: str) -> dict[str, Field]:
    web = _read(data / "uner" / f"en_ewt-ud-{split}.iob2.gz")
    found = {
        "CoNLL-03": Field(_read(data / "conll03" / f"{split}.conll")),
        "Web": Field(web),
        **web_variants(web),
        "Tweebank": Field(_read(data / "tweebank" / f"{split}.bio.gz", True)),
        "WNUT-17": Field(_read(data / "wnut17" / f"{split}.conll", True)),
        "GermEval": Field(_read(data / "germeval2014" / f"NER-de-{split}.tsv.gz", True), "de"),
    }
    for language in ("en", "de", "fr"):
        path = data / "hipe2022" / f"HIPE-2022-v2.1-hipe2020-{split}-{language}.tsv.gz"
        found[f"HIPE, {language}"] = Field(_read(path), language, by_overlap=True)
    return found


def wikipedia_fields(data: Path, sentences: int) -> dict[str, Field]:
    """So many sentences, evenly spread, of each of WikiNEuRal's test sets."""
    found = {}
    for language in ("es", "it", "nl", "pt"):
        documents = _read(data / "wikineural" / language / "test.conllu.gz", True)
        found[f"WikiNEuRal, {language}"] = Field(
            documents[:: len(documents) // sentences][:sentences], language
        )
    return found


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / max(len(bins), 1))


def measured(field: Field, tagged: list[Document]) -> tuple[float, float | None]:
    """F1 on people, places and organisations, and the expected calibration error if there are confidences."""
    gold, judged = 0, []
    for truth, found in zip(field.documents, map(scored_types, tagged), strict=True):
        spans = {Span(one.start, one.end, one.label): one.confidence for one in found.entities}
        true = {Span(one.start, one.end, one.label) for one in truth.entities}
        right = {ours for _, ours in pairs(true, set(spans), field.by_overlap)}
        gold += len(true)
        judged += [(confidence, span in right) for span, confidence in spans.items()]
    confidence, is_right = np.array(judged, float).reshape(-1, 2).T
    f1 = float(200 * is_right.sum() / (gold + len(judged)))
    return f1, None if np.isnan(confidence).any() else calibration_error(confidence, is_right)


def test_documents(data: Path) -> list[Document]:
    """All that the packaged models are scored on, or may be a start for."""
    paths = [*data.glob("wikineural/*/test.*"), *data.glob("crossner/*/*.gz")]
    return [one for field in fields(data, "test").values() for one in field.documents] + list(
        gritner.read(paths)
    )
