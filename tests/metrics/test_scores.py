import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.stats import bootstrap
from seqscore.conll import LineSpec, ingest_conll_file
from seqscore.scoring import compute_scores

import gritner
from gritner import Document, GritnerError
from gritner.document import spans_from_tags
from gritner.metrics.scores import pairs

TAGS = ["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_seqscore(write, seed):
    rng = random.Random(seed)
    gold = [[rng.choice(TAGS) for _ in range(rng.randint(1, 9))] for _ in range(40)]
    predicted = [[tag if rng.random() < 0.8 else rng.choice(TAGS) for tag in tags] for tags in gold]
    paths = [
        write(f"{name}.conll", "\n".join("".join(f"w\t{tag}\n" for tag in tags) for tags in side))
        for name, side in (("gold", gold), ("predicted", predicted))
    ]
    options = {
        "repair": "conlleval",
        "ignore_document_boundaries": True,
        "allow_comment_lines": False,
        "quiet": True,
    }
    theirs, _ = compute_scores(
        *(ingest_conll_file(path, "BIO", "utf-8", LineSpec(0, -1), **options) for path in reversed(paths))
    )
    ours = gritner.score(*paths)
    for key, value in [
        ("precision", theirs.precision),
        ("recall", theirs.recall),
        ("f1", theirs.f1),
    ]:
        assert ours[key] == pytest.approx(100 * value)


def test_token_f1_counts_misses_and_false_alarms():
    words = [list("abcd")]
    gold = Document.from_tokens(words, [["B-PER", "I-PER", "B-LOC", "O"]])
    predicted = Document.from_tokens(words, [["B-PER", "O", "O", "B-LOC"]])
    assert gritner.score(gold, predicted)["token_f1"] == pytest.approx(100 * 2 * 1 / (3 + 2))


def test_labels_can_be_renamed_and_dropped():
    gold = Document.from_tokens([list("ab")], [["B-person", "B-product"]])
    predicted = Document.from_tokens([list("ab")], [["B-PER", "O"]])
    assert gritner.score(gold, predicted, label_map={"person": "PER", "product": None})["f1"] == 100


def test_different_texts_are_reported_where_they_part():
    with pytest.raises(GritnerError, match="sentence 1, token 2"):
        gritner.score(Document("a b c"), Document("a x c"))


def tagged(*rows):
    return Document.from_tokens(*([row[side].split() for row in rows] for side in (0, 1)))


def test_by_overlap_each_name_counts_once():
    gold = tagged(("Mr. John Smith of New York", "B-PER I-PER I-PER O B-LOC I-LOC"))
    found = tagged(("Mr. John Smith of New York", "O B-PER B-PER O B-ORG I-ORG"))
    scores = gritner.score(gold, found, overlap=True)
    assert (scores["correct"], scores["predicted"], gritner.score(gold, found)["correct"]) == (1, 3, 0)
    assert scores["errors"] == {"missed": 0, "spurious": 1, "wrong type": 1, "wrong boundary": 0}


@pytest.mark.parametrize("seed", range(20))
def test_pairing_by_overlap_is_the_largest_matching(seed):
    rng = random.Random(seed)
    gold, found = (spans_from_tags(rng.choices(TAGS, k=30)) for _ in range(2))
    links = [[a.label == b.label and a.start < b.end and b.start < a.end for b in found] for a in gold]
    assert (
        len(pairs(set(gold), set(found), True)) == (maximum_bipartite_matching(csr_array(links)) >= 0).sum()
    )


def test_errors_are_listed_by_kind_at_their_place(run, write):
    words = "Ann  Lee left Rome for\nOslo in May"
    gold, found = Document(words, "a"), Document(words, "a")
    gold.entities = [gold.entity(*span) for span in [(0, 8, "PER"), (14, 18, "LOC"), (23, 27, "LOC")]]
    found.entities = [gold.entity(*span) for span in [(5, 8, "PER"), (14, 18, "ORG"), (31, 34, "PER")]]
    mistakes = gritner.score(gold, found, errors=True)["mistakes"]
    assert [(one["kind"], words[one["start"] : one["end"]]) for one in mistakes] == [
        ("missed", "Oslo"),
        ("spurious", "May"),
        ("wrong type", "Rome"),
        ("wrong boundary", "Ann  Lee"),
    ]
    assert mistakes[3]["predicted"] == [{"text": "Lee", "label": "PER"}]


def test_a_subset_is_scored_on_its_own_sentences():
    rows = [("Rome fell", "B-LOC O"), ("Rome", "B-ORG"), ("Ann left", "B-PER O"), ("Rome", "B-LOC")]
    found, gold = tagged(*rows), tagged(rows[2], rows[3])
    assert gritner.score(gold, found, subset=True)["f1"] == 100
    with pytest.raises(GritnerError, match="subset=True"):
        gritner.score(gold, found)
    with pytest.raises(GritnerError, match=r"lacks the sentence .*'Hugo'"):
        gritner.score(tagged(("Hugo left", "B-PER O")), found, subset=True)


def with_misses(document, share, seed):
    rng = random.Random(seed)
    return replace(document, entities=[one for one in document.entities if rng.random() > share])


def test_the_interval_agrees_with_scipy(invent):
    gold = invent(300)
    found = with_misses(gold, 0.3, 0)
    lines = [[side.text.count("\n", 0, one.start) for one in side.entities] for side in (gold, found)]
    counts = [np.bincount(side, minlength=300) for side in lines]
    theirs = bootstrap(
        counts,
        lambda a, b: 200 * b.sum() / (a + b).sum(),
        paired=True,
        method="percentile",
        rng=0,
        n_resamples=2000,
    )
    ours = gritner.score(gold, found)
    assert (ours["low"], ours["high"]) == pytest.approx(tuple(theirs.confidence_interval), abs=0.4)


def test_predictions_are_compared_on_the_same_draws(invent, run, tmp_path):
    gold = invent(300)
    better = with_misses(gold, 0.3, 0)
    worse = with_misses(better, 0.05, 1)  # Their own intervals overlap widely.
    assert gritner.score(gold, worse)["high"] > gritner.score(gold, better)["low"]
    for name, document in {"gold": gold, "a": better, "b": worse}.items():
        gritner.write(document, tmp_path / f"{name}.conll")
    outcome = run(
        "compare", tmp_path / "a.conll", "--against", tmp_path / "b.conll", "--gold", tmp_path / "gold.conll"
    )
    assert "A is better than B" in outcome.out
    assert not gritner.compare(worse, better, gold=gold)["significant"]
    assert not gritner.compare(better, better, gold=gold)["significant"]


def test_nothing_scores_nothing():
    assert gritner.score(Document(""), Document(" "))["high"] == 0
