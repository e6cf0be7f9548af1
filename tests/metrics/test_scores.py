import random

import pytest
from seqscore.conll import LineSpec, ingest_conll_file
from seqscore.scoring import compute_scores

import gritner
from gritner import Document, GritnerError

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
