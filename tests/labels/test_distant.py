import json

import pytest


@pytest.fixture
def label(run, write):
    people = write("people.txt", "Ottoline Thrumbleton\nMay\nJordan\n")
    places = write("places.txt", "Germany\nTallinn\nNew York\nNew York City\nJordan\nRome (city)\n")

    def found(text, *options):
        outcome = run("label", write("a.txt", text), "--names", f"PER={people}", f"LOC={places}", *options)
        return [(one["text"], one["label"]) for one in json.loads(outcome.out)["entities"]]

    return found


def test_the_longest_name_and_the_first_list_win(label):
    assert label("Jordan left New York City for Rome.") == [
        ("Jordan", "PER"),
        ("New York City", "LOC"),
        ("Rome", "LOC"),
    ]


def test_typos_are_tolerated(label):
    assert label("We met Otoline Thrumbelton in Germnay.") == [
        ("Otoline Thrumbelton", "PER"),
        ("Germnay", "LOC"),
    ]


def test_inflection_is_tolerated(label):
    found = label("Ta sõitis Tallinnast New Yorki.", "--no-repair")
    assert found == [("Tallinnast", "LOC"), ("New Yorki", "LOC")]


def test_ordinary_words_are_not_taken_for_names(label):
    assert label("May we say that the German team may win, as Mrs May hopes?") == [("May", "PER")]


def test_a_list_needs_its_type_and_is_never_overwritten(run, write):
    names, text = write("names.jsonl", "Rome\n"), write("a.txt", "Rome")
    assert "needs its type" in run("label", text, "--names", names).err
    assert "also an input" in run("label", text, "--names", f"LOC={names}", "-o", names).err
