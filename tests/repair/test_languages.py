from functools import cache

import pytest

from gritner.document import Document
from gritner.knowledge.builtin import builtin_lexicon
from gritner.repairing.repairer import Policy, Repairer
from gritner.segment import split_sentences


@cache
def repairer(language):
    return Repairer(builtin_lexicon(language))


def read(language, text):
    reading = repairer(language).read(Document(text), list(split_sentences(text)))
    words = [word.text for sentence in reading.sentences for word in sentence]
    return Document(text, repairs=reading.repairs).repaired(), words


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "Il n'a qu'une amie, et c’est l'aînée d'Armand, jusqu'à l’été."),
        (
            "de",
            "Die Betheiligung der Actionäre ist nothwendig, theilte Hr. Kranich mit; das Verhältniß bleibt.",
        ),
        ("en", "We met Chas. Dray, the Hon. Mrs. Pell and Capt. Orde at the mill."),
        ("en", "The doctor spoke of TGF-β and of Łódź."),
        ("en", "It was a calm—that is, a lull—and the storm—a gale—came on."),
        ("en", "Can I take zolazepam with my tea?"),
        ("en", "Mr. Jonsen wrote to Mrs. Richardsen."),
        ("en", "my name is oluwafemi akinyemi"),
    ],
)
def test_no_spelling_changes_in_correct_text(language, text):
    assert read(language, text)[0].lower() == text.lower()


@pytest.mark.parametrize("word", ["Verständniß", "Bedürfniß", "Erkenntniß", "Geständniß", "Verhältniß"])
def test_old_spellings_do_not_vouch_for_modernising_one_another(word):
    text = f"Die indirecten Zölle und das Ergebniß der Production sind, wie er mittheilte, ohne {word}."
    assert read("de", text)[0] == text


def test_a_lost_apostrophe_is_put_back():
    repaired, words = read("fr", "Alors lorateur, dabord timide, parla de lhonneur de la villc.")
    assert repaired == "Alors l'orateur, d'abord timide, parla de l'honneur de la ville."
    assert words[1:3] == ["l'", "orateur"]


def test_a_dash_divides_words():
    assert read("en", "Major Green—a kind man—left.")[1] == [
        "Major",
        "Green",
        "—",
        "a",
        "kind",
        "man",
        "—",
        "left",
        ".",
    ]


@pytest.mark.parametrize("hyphen", "-¬⸗")
def test_a_name_broken_at_the_end_of_a_line_is_joined(hyphen):
    assert (
        read("en", f"The coach came from Man{hyphen}\nchester today.")[0]
        == "The coach came from Manchester today."
    )


def test_a_compound_broken_at_its_hyphen_keeps_it():
    text = "She is a well-\nrespected judge."
    assert read("en", text)[0] == text


def test_no_letter_outside_the_alphabet_is_lost_or_invented():
    repaired, words = read(
        "en", "Tbe rninister sald tbat tbe protcinκ aud tbe govemrnent—wouId wreck—tbat plan."
    )
    assert "κ" in repaired
    assert "\ufffd" not in repaired + "".join(words)


def test_a_language_that_fails_the_check_is_respelt_only_on_request(monkeypatch):
    monkeypatch.setattr("gritner.repairing.repairer.UNRELIABLE", {"en"})
    text = "The goverbment met today."
    assert read("en", text) == (text, ["The", "government", "met", "today", "."])
    asked = Repairer(builtin_lexicon("en"), policy=Policy(min_confidence=0.9))
    assert [one.text for one in asked.read(Document(text), list(split_sentences(text))).repairs] == [
        "government"
    ]


def test_capitals_after_a_title_mark_a_name():
    assert "Young" in read("en", "Then Mr. YOUNG said he was sorry.")[1]


def test_a_contraction_with_no_apostrophe_is_no_acronym():
    assert read("en", "ive been waiting")[1][0] in ("ive", "Ive", "I've")


def test_a_respelling_keeps_its_capital():
    repaired, _ = read("fr", "Il a envoyé dcs troupes à Toulousc pour la gucrre.")
    assert "à Toulouse" in repaired
    assert "the Government" in read("en", "They wrote to the Goverbment about it.")[0]
