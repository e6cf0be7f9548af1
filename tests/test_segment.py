from itertools import chain, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gritner.document import Document, Token
from gritner.formats.notes import Notes
from gritner.segment import STRETCH_TOKENS, redivided, split_sentences, split_words, stretches_of
from gritner.training.corpus import sentences_in


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("AT&T's U.S. arm", ["AT&T", "'s", "U.S.", "arm"]),
        ("Mr. O'Neil paid $1,200.50.", ["Mr.", "O'Neil", "paid", "$", "1,200.50", "."]),
        ("L'eau qu’il boit d'Évian", ["L'", "eau", "qu’", "il", "boit", "d'", "Évian"]),
        ("dell'Italia aujourd'hui", ["dell'", "Italia", "aujourd'hui"]),
        ("D'Arcy M'Intosh ma'am", ["D'Arcy", "M'Intosh", "ma'am"]),
        ("(see https://a.org/b?c=1).", ["(", "see", "https://a.org/b?c=1", ")", "."]),
        ("@ann #Paris 👩‍🔬", ["@ann", "#Paris", "👩‍🔬"]),
    ],
)
def test_words(text, words):
    assert split_words(text) == words


def test_a_line_break_is_a_space_and_a_blank_line_ends_a_sentence():
    text = "Dr. Ann\r\nLee left. she came\r\n\r\nBack"
    assert [len(tokens) for tokens in split_sentences(text)] == [5, 2, 1]


@given(st.text())
def test_tokens_are_ordered_and_miss_no_letter(text):
    tokens = list(chain.from_iterable(split_sentences(text)))
    assert all(first.start < first.end <= second.start for first, second in pairwise(tokens))
    covered = "".join(text[start:end] for start, end in tokens)
    assert list(filter(str.isalnum, covered)) == list(filter(str.isalnum, text))


def test_a_given_sentence_of_any_length_comes_in_bounded_stretches():
    document = Document.from_tokens([["word"] * (2 * STRETCH_TOKENS + 5), []])
    sizes = [sum(map(len, stretch)) for stretch in stretches_of(document, "document")]
    assert sizes == [STRETCH_TOKENS, STRETCH_TOKENS, 5]


def test_touching_tokens_are_divided_our_way():
    tokens = [Token(0, 2), Token(2, 3), Token(4, 7), Token(7, 8)]
    assert redivided("Mr. Lee,", tokens) == [Token(0, 3), Token(4, 7), Token(7, 8)]


@pytest.mark.parametrize(
    "divided",
    [
        "“ Lebed , ,",
        "Arafat 's .",
        "n't",
        "U.S.",
        "Corp.",
        "af;ter",
        "Kecskeme!",
        "(1-0)",
        "d' Arles ,",
        "qu'",
        "war — and",
        "etc.",
    ],
)
def test_punctuation_comes_off_a_given_token(divided):
    text = divided.replace(" ", "")
    tokens = redivided(text, [Token(0, len(text))], keep={"etc."})
    assert [text[start:end] for start, end in tokens] == divided.split()


@pytest.mark.parametrize(("text", "sizes"), [("Hr. Lee", [3]), ("Al. Lee", [2, 1]), ("J . Lee", [2, 1])])
def test_a_given_sentence_that_stops_at_a_title_goes_on(text, sizes):
    document = Document(text, sentences=[[Token(0, len(text[:2].strip())), Token(2, 3)], [Token(4, 7)]])
    document.entities.append(document.entity(0, 7, "PER"))
    assert [len(tokens) for [tokens] in stretches_of(document, "sentence")] == sizes
    assert [len(one.tags) for one in sentences_in([document], Notes())] == sizes
