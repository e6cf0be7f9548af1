import json
import math
import random

import bert_score
import numpy as np
import pytest
import torch

import gritner
from gritner import GritnerError
from gritner.noise.pairs import ocr_noiser
from gritner.noise.typos import add_typos
from gritner.research.contrastive import info_nce, recalls, train_encoder
from gritner.retrieval import contexts, dense, open_retriever, self_retrieval
from gritner.retrieval.bertscore import DEFAULT_MODEL, pair_scores
from gritner.retrieval.ngram_encoder import NgramEncoder
from gritner.retrieval.terms import normalize


@pytest.fixture(scope="module")
def kb(prose, tmp_path_factory):
    folder = tmp_path_factory.mktemp("retrieval")
    (folder / "a.jsonl").write_text(json.dumps({"title": "Bridge", "text": prose}))
    gritner.index(folder / "a.jsonl", folder / "kb", dense=True)
    return folder / "kb"


def noisy(sentences, level):
    rng = random.Random(0)
    return [" ".join(add_typos(word, level, rng) for word in sentence.split()) for sentence in sentences]


def shuffled(prose, count):
    rng, words = random.Random(0), prose.split()
    return [" ".join(rng.sample(words, 8)) for _ in range(count)]


@pytest.mark.parametrize(("retriever", "level"), [("bm25", 0.3), ("dense", 0.2), ("self", 0.03)])
def test_a_noisy_sentence_finds_its_clean_one(kb, prose, retriever, level):
    sentences = prose.splitlines()
    found = gritner.search(kb, noisy(sentences, level), retriever=retriever, k=3)
    assert [hits[0].text for hits in found] == sentences
    assert all(hits[0].score >= hits[1].score >= hits[2].score for hits in found)


def test_whole_word_scores_follow_the_formula(kb, prose):
    sentences = [normalize(line).split() for line in prose.splitlines()]
    mean = np.mean([len(words) for words in sentences])

    def bm25(query, words):
        total = 0
        for term in query:
            holders, count = sum(term in other for other in sentences), words.count(term)
            idf = math.log(1 + (len(sentences) - holders + 0.5) / (holders + 0.5))
            total += idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(words) / mean))
        return total

    expected = sorted((bm25(["the", "council", "stone"], words) for words in sentences), reverse=True)
    hits = gritner.search(kb, "The council, stone", whole_words=True, k=5)
    assert [hit.score for hit in hits] == pytest.approx(expected[:5], rel=1e-4)


@pytest.mark.parametrize("whole_words", [False, True])
def test_operators_in_a_query_are_plain_text(kb, whole_words):
    plain, marked = gritner.search(
        kb, ["bishop AND garden", 'bishop: AND -"garden*^'], whole_words=whole_words
    )
    assert plain == marked
    assert "bishop" in plain[0].text


@pytest.mark.parametrize("retriever", ["bm25", "dense"])
def test_a_query_with_no_words_finds_nothing(kb, retriever):
    assert gritner.search(kb, ["", '":*'], retriever=retriever) == [[], []]


def test_search_prints_a_line_a_hit(kb, run):
    lines = run("search", kb, "museum in Pariss", "-k", 2, "--json").out.splitlines()
    assert [list(json.loads(line)) for line in lines] == [["text", "title", "score", "file", "document"]] * 2
    assert json.loads(lines[0])["title"] == "Bridge"


def test_bertscore_agrees_with_its_package(kb, prose):
    sentences = prose.splitlines()
    queries = noisy(sentences, 0.2)
    scorer = bert_score.BERTScorer(model_type=DEFAULT_MODEL, num_layers=6)
    np.testing.assert_allclose(
        pair_scores(queries, sentences), scorer.score(queries, sentences)[2], atol=1e-4
    )
    expected = scorer.score([queries[0]] * len(sentences), sentences)[2].sort(descending=True).values
    hits = gritner.search(kb, queries[0], retriever="self", exact=True)
    np.testing.assert_allclose([hit.score for hit in hits], expected[:10], atol=1e-4)


def test_the_shortlist_keeps_the_exact_best(kb, prose, monkeypatch):
    monkeypatch.setattr(self_retrieval, "SHORTLIST", 10)
    queries = noisy(prose.splitlines(), 0.05)
    short, exact = (gritner.search(kb, queries, retriever="self", k=1, exact=one) for one in (False, True))
    assert [hits[0].text for hits in short] == [hits[0].text for hits in exact]


def test_contexts_are_cached_until_the_data_changes(write, tmp_path, monkeypatch):
    def retriever(text):
        gritner.index(write("a.txt", text), tmp_path / "kb")
        return open_retriever(tmp_path / "kb")

    monkeypatch.setattr(
        "gritner.retrieval.context_cache.cache_path", lambda *key: tmp_path / str(abs(hash(repr(key))))
    )
    first = retriever("The red door. The red gate.")
    assert contexts(first, ["The red door."], leave_out=True) == [["The red gate."]]
    first.search = None
    assert contexts(first, ["The red door."], leave_out=True) == [["The red gate."]]
    assert contexts(retriever("The red door. The red car."), ["The red door."], leave_out=True) == [
        ["The red car."]
    ]


def test_info_nce_follows_the_papers_equation():
    left, right = np.random.default_rng(0).normal(size=(2, 4, 3))
    odds = np.exp([[a @ b / np.linalg.norm(a) / np.linalg.norm(b) / 0.3 for b in right] for a in left])
    expected = -np.log(odds.diagonal() / odds.sum(axis=1)).mean()
    assert info_nce(torch.tensor(left), torch.tensor(right)).item() == pytest.approx(expected)


def test_training_beats_the_untrained_encoder(prose):
    training, testing = shuffled(prose, 3300)[:3000], shuffled(prose, 3300)[3000:]
    encoder, rng = NgramEncoder.untrained(training, 0), random.Random(0)
    before = recalls(encoder, noisy(testing, 0.4), testing)[0]
    train_encoder(encoder, training, lambda text: add_typos(text, 0.3, rng), 15_000, rng)
    assert recalls(encoder, noisy(testing, 0.4), testing)[0] > before + 0.03


def test_a_transformer_is_trained_saved_and_searched(prose, write, tmp_path):
    gritner.index(write("a.txt", prose), tmp_path / "kb", dense=True, encoder=DEFAULT_MODEL, pairs=36)
    [hit] = gritner.search(tmp_path / "kb", "A musuem in Paris", retriever="dense", k=1)
    assert hit.text.startswith("A museum")


def test_a_large_corpus_is_reduced_and_clustered(kb, prose, write, tmp_path, monkeypatch):
    monkeypatch.setattr(dense, "EXACT_SENTENCES", 100)
    sentences = shuffled(prose, 1500)
    gritner.write(gritner.Document.from_tokens(map(str.split, sentences)), tmp_path / "a.conll")
    gritner.index(tmp_path / "a.conll", tmp_path / "kb", dense=True, encoder=kb)
    assert "IVF32_HNSW32" in (tmp_path / "kb/gritner.json").read_text()
    assert [
        hits[0].text for hits in gritner.search(tmp_path / "kb", sentences[:50], retriever="dense")
    ] == sentences[:50]


def test_a_sentence_with_no_letters_is_not_near_every_query(write, tmp_path):
    gritner.index(write("a.txt", "The old bridge fell.\n\n* * *"), tmp_path / "kb", dense=True)
    assert gritner.search(tmp_path / "kb", "brdg", retriever="dense")[0].text == "The old bridge fell."


def test_ocr_pairs_carry_tesseracts_errors_to_new_sentences(tesseract, prose):
    sentence = "The railway company will repair the narrow bridge before the summer."
    noiser = ocr_noiser(prose.splitlines(), random.Random(0), "en")
    copies = {noiser(sentence) for _ in range(20)}
    assert len(copies) > 3
    assert all(abs(len(copy) - len(sentence)) < len(sentence) * 0.6 for copy in copies)


def test_a_missing_dense_index_names_the_remedy(write, tmp_path):
    gritner.index(write("a.txt", "Hello there."), tmp_path / "kb")
    with pytest.raises(GritnerError, match="dense=True"):
        gritner.search(tmp_path / "kb", "Hello", retriever="dense")
