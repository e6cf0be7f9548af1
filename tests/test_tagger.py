import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gritner
from gritner import Document, GritnerError
from gritner.noise.typos import with_typos


def names(document):
    assert all(document.text[one.start : one.end] == one.text for one in document.entities)
    return [(one.text, one.label) for one in document.entities]


def test_damaged_names_are_found_and_repaired(tagger):
    document = tagger("Angela Merkel met Barack Obsma in Berlim.")
    assert [(one.text, one.normalized, one.label) for one in document.entities] == [
        ("Angela Merkel", "Angela Merkel", "PER"),
        ("Barack Obsma", "Barack Obama", "PER"),
        ("Berlim", "Berlin", "LOC"),
    ]
    assert document.text == "Angela Merkel met Barack Obsma in Berlim."


def test_repair_wins_back_most_of_what_typos_cost(news_taggers, prose):
    tagger, plain_tagger = news_taggers
    noisy = with_typos(plain_tagger(prose), 0.2, random.Random(0))
    without, repaired = (gritner.score(noisy, one(noisy))["f1"] for one in (plain_tagger, tagger))
    assert 100 - repaired < (100 - without) * 0.6


def test_lost_letter_case(tagger):
    found = tagger("we flew from new york to lisbon and met maria at the airport")
    assert names(found) == [("new york", "LOC"), ("lisbon", "LOC"), ("maria", "PER")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("🎉👩‍🔬 We met John Smith 🎉 today.", "John Smith"),
        ("\u200b\ufeffWe met John Smi\u200bth today.", "John Smi\u200bth"),
        ("We met Jose\u0301 Garci\u0301a today.", "Jose\u0301 Garci\u0301a"),
        ("Hello.\r\n\r\nWe met John Smith today.\r\n", "John Smith"),
        ("She works for AT&T now.", "AT&T"),
        ("We met John\r\nSmith today.", "John\r\nSmith"),
        ("A \ud83d broken emoji. We met John Smith today.", "John Smith"),
    ],
)
@pytest.mark.parametrize("which", ["tagger", "plain_tagger"])
def test_offsets_point_into_the_source(request, which, text, name):
    assert [found for found, _ in names(request.getfixturevalue(which)(text))] == [name]


@settings(max_examples=40)
@given(st.lists(st.one_of(st.text(max_size=8), st.sampled_from(["Paris", " ", "-\n", "teh", "ſ", "İ"]))))
def test_any_text_gives_ordered_entities_and_repairs(tagger, pieces):
    document = tagger("".join(pieces))
    names(document)
    for items in (document.entities, document.repairs):
        assert all(first.end <= second.start for first, second in itertools.pairwise(items))


def test_empty_texts_keep_their_places(tagger):
    texts = ["", "Paris is big.", " \r\n\t", "\u200b", "Rome is old.", ""]
    documents = list(tagger.pipe(texts))
    assert [document.text for document in documents] == texts
    assert [len(document.entities) for document in documents] == [0, 1, 0, 0, 1, 0]


@pytest.mark.parametrize("odd", ["\u200b", "x" * 6000, "\x00"])
@pytest.mark.parametrize("which", ["tagger", "plain_tagger"])
def test_an_odd_word_spoils_nothing_after_it(request, which, odd):
    document = Document.from_tokens([["Then", odd, "we", "met", "John", "Smith", "in", "Paris", "."]])
    assert names(request.getfixturevalue(which)(document)) == [("John Smith", "PER"), ("Paris", "LOC")]


def test_a_name_is_found_once_wherever_windows_meet(plain_tagger):
    clause = "and then we spoke to John Smith about it"
    texts = [" ".join(["so"] * shift + [clause] * 40) for shift in range(9)]
    for document in plain_tagger.pipe(texts):
        assert names(document) == [("John Smith", "PER")] * 40


def test_a_document_does_not_depend_on_its_batch(tagger, prose):
    lines = prose.splitlines()
    noisy = [with_typos(Document(line), 0.3, random.Random(1)).text for line in lines]
    texts = [*lines, *noisy, prose]
    together = list(tagger.pipe(texts))
    assert together == [tagger(text) for text in texts]
    assert together == list(tagger.pipe(reversed(texts)))[::-1]


def test_pipe_is_lazy(tagger):
    assert names(next(tagger.pipe(itertools.repeat("Paris " + "is big . " * 3)))) == [("Paris", "LOC")]


def test_given_tokens_stand_and_given_labels_are_ignored(tagger):
    words = ["He", "left", "theUnited", "Nations", "for", "Nai", "robi", "last", "year", "."]
    document = Document.from_tokens([words], [["B-PER"] + ["O"] * 9])
    assert names(tagger(document)) == [("theUnited Nations", "ORG"), ("Nai robi", "LOC")]
    assert names(document) == [("He", "PER")]


def test_sentence_scope_reads_each_sentence_alone(prose):
    tagger = gritner.load(scope="sentence")
    lines = [with_typos(Document(line[:-1]), 0.2, random.Random(2)).text for line in prose.splitlines()]
    whole = tagger(Document.from_tokens(line.split() for line in lines))
    alone = [one for line in lines for one in tagger(Document.from_tokens([line.split()])).entities]
    assert [(one.text, one.confidence) for one in whole.entities] == [
        (one.text, one.confidence) for one in alone
    ]


def test_min_confidence_leaves_out_unsure_entities(plain_tagger):
    text = "Xqz met Barack Obama at Blorp Fnord on Mondya"
    found = plain_tagger(text).entities
    best = max(one.confidence for one in found)
    sure = [one for one in found if one.confidence == best]
    assert 0 < len(sure) < len(found)
    assert gritner.load(repair=False, min_confidence=best)(text).entities == sure


def test_something_other_than_text_is_refused(tagger):
    with pytest.raises(GritnerError, match="string or a Document"):
        tagger(float("nan"))


def test_names_in_clean_text_are_not_turned_into_common_words(tagger, prose):
    text = f"{prose} She sold her acer laptop and her iPhone4 to Billdo, and moved to Lodnon."
    changed = [(one.text, one.normalized) for one in tagger(text).entities if one.correction]
    assert changed == [("Lodnon", "London")]


def test_a_handle_that_was_cut_from_its_sign_stays(tagger):
    assert not tagger(
        Document.from_tokens([["thanks", "to", "@", "theWhiteHouse", "#", "goverment"]])
    ).repairs
