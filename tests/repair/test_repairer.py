import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from gritner.document import Box, Document, Page, PageWord
from gritner.errors import GritnerError
from gritner.noise.typos import with_typos
from gritner.repairing.chooser import Chooser
from gritner.repairing.opening import open_repairer
from gritner.repairing.repairer import Policy, Repairer
from gritner.segment import split_sentences, split_words
from gritner.settings import RepairSettings


@pytest.fixture(scope="module")
def english():
    return open_repairer(RepairSettings())


def repaired(repairer, text):
    document = Document(text) if isinstance(text, str) else text
    document.repairs = repairer.read(document, list(split_sentences(document.text))).repairs
    return document.repaired()


def page(text, confidence=None):
    tokens = [token for sentence in split_sentences(text) for token in sentence]
    words = [PageWord(a, b, (Box(1, a, 0, b, 1),), (confidence or {}).get(text[a:b])) for a, b in tokens]
    return Document(text, words=words, pages=[Page(1, 0)])


@pytest.mark.parametrize(
    ("noisy", "clean"),
    [
        ("The goverbment anbounced a new plam today.", "The government announced a new plan today."),
        ("I wnat to recieve teh letter.", "I want to receive the letter."),
        ("we met barack obama in new york", "We met Barack Obama in New York"),
        ("THE QUEEN VISITED THE UNITED STATES IN APRIL", "The queen visited the United States in April"),
        ("The gov ernment will an nounce it tomorrow.", "The government will announce it tomorrow."),
        ("She said thatthe meeting wascancelled.", "She said that the meeting was cancelled."),
        (
            "The govemment and the cornpany made a staternent.",
            "The government and the company made a statement.",
        ),
        ("The Prefident arrived laft night at the houſe.", "The President arrived last night at the house."),
        ("The bui/ding was comp/etely destroyed.", "The building was completely destroyed."),
        ("The govern¬\nment of Red¬\ndick Jones fell.", "The government of Reddick Jones fell."),
    ],
)
def test_each_kind_of_noise(english, noisy, clean):
    assert repaired(english, noisy) == clean


@pytest.mark.parametrize(
    "text",
    [
        "Zbigniew Wrzesniewski met Oluwaseun Adeyinka in Ouagadougou.",
        "LeBron sold his AirPods on eBay for $1,234.50 on the 3rd.",
        "Gestern hat der alte Mann seinen Hund im Garten gesucht und nicht gefunden.",
        "Eesti president külastas eile Tartu ülikooli ja pidas seal pika kõne.",
        "It’s a “naïve” café, the ﬁrst in town.",
        "Mr. Shakspeare went to the theatre with his friends.",
    ],
)
def test_what_is_not_damaged_is_left_alone(english, text):
    assert repaired(english, text) == text


def test_clean_prose_is_left_alone(english, prose):
    assert repaired(english, prose) == prose


def test_numbers_addresses_and_handles_survive_among_typos(english):
    kept = "https://exmaple.com/teh jhon@exmaple.org @teh_user #Pariss 1,0O1 1996-08-3O".replace("O", "0")
    assert repaired(english, f"Plaese wirte to {kept} tomorow").endswith(f"to {kept} tomorrow")


@pytest.mark.parametrize(("level", "least"), [(0.1, 0.92), (0.2, 0.85), (0.3, 0.75)])
def test_the_noise_level_is_estimated_from_the_text(english, prose, level, least):
    clean = Document.from_tokens(map(split_words, prose.splitlines()))
    noisy = with_typos(clean, level, random.Random(0))
    reading, estimate = english.read_with_estimate(noisy, noisy.sentences)
    meant = {
        token: clean.text[slice(*own)]
        for pair in zip(noisy.sentences, clean.sentences, strict=True)
        for token, own in zip(*pair, strict=True)
    }
    right = sum(meant.get(word[:2]) == word.text for words in reading.sentences for word in words)
    assert right / len(meant) > least
    assert estimate.rates.sum() == pytest.approx(level, rel=0.3)


@pytest.mark.parametrize("compound", ["Hi- Fi", "Wi- Fi", "Rom- Com", "Co- Op"])
def test_a_hyphen_that_ends_a_token_stays_in_correct_text(english, compound):
    document = Document.from_tokens([f"Every {compound} Thing Ever ! ?".split()])
    assert english.read(document, document.sentences).repairs == []


def test_a_hyphen_left_from_the_end_of_a_line_goes(english):
    assert repaired(english, "The govern- ment met today.") == "The government met today."


def test_words_to_keep_never_change(write):
    repairer = open_repairer(RepairSettings(keep=write("keep.txt", "\ufeffRecieve\r\n\r\nacme wrold\r\n")))
    assert repaired(repairer, "I wnat to recieve teh wrold") == "I want to recieve the wrold"


def test_another_languages_lexicon():
    text = "Die Regeirung hat gestren ein neues Gesetz beschlosen."
    assert (
        repaired(open_repairer(RepairSettings(language="de")), text)
        == "Die Regierung hat gestern ein neues Gesetz beschlossen."
    )
    with pytest.raises(GritnerError, match="no lexicon"):
        open_repairer(RepairSettings(language="xx"))


def test_a_names_good_spellings_repair_its_bad_one(english):
    text = "Thrumbleton came. Thrumbleton sold the rnill. Thrumbleton lcft. Wc thank Thrurnbleton for it."
    assert repaired(english, text).count("Thrumbleton") == 4


def test_a_historical_spelling_on_a_page_is_not_modernised(english):
    text = "Tbe Prefident left Pensilvania for Maffachusetts and Carolinia laft wcek."
    assert (
        repaired(english, page(text))
        == "The President left Pensilvania for Massachusetts and Carolinia last week."
    )


def test_the_engines_confidence_tips_a_close_call(english):
    text = "The army rnarched from Londen to the coast."
    sure = dict.fromkeys(text.split(), 0.96) | {"rnarched": 0.4}
    assert "Londen" in repaired(english, page(text, sure))
    assert "London" in repaired(english, page(text, sure | {"Londen": 0.2}))


def test_damaged_words_that_ran_together_are_cut_apart_in_garbled_text_only(english):
    garbled = "Tbe rninister sald on Fridav tbat tbe govemrnent wouId givc no furtherdetaiIs."
    meant = "The minister said on Friday that the government would give no further details."
    assert repaired(english, garbled) == meant
    clean = "The minister said on Friday that the government would give Stonebrydge no details."
    assert repaired(english, clean) == clean


def test_a_piece_is_not_read_as_the_word_that_it_was_cut_from(english):
    document = Document("Tbe rninister sald tbat tbe govemrnent wouId see Vrandelskiwas on Fridav.")
    proposals = english.analyse(document, list(split_sentences(document.text))).proposals
    assert [text for text in proposals.texts if text.endswith(" was")] == ["Vrandelski was"]


def test_a_word_to_keep_stays_when_it_is_cut_from_another(english):
    garbled = "Tbe rninister sald on Fridav tbat tbe govemrnent wouId givc no furtherdetaiIs."
    repairer = Repairer(english.lexicon, ["detaiIs"], policy=Policy(min_confidence=0.2))
    assert repaired(repairer, garbled).endswith("further detaiIs.")


def test_the_tagger_reads_fewer_wrong_capitals_than_the_best_guesses_have(english, prose, monkeypatch):
    clean = Document.from_tokens(map(split_words, prose.splitlines()))
    meant = [clean.text[start] for tokens in clean.sentences for start, _ in tokens]

    def wrong_capitals(seed):
        noisy = with_typos(clean, 0.3, random.Random(seed))
        reading = english.read(noisy, noisy.sentences)
        read = {word.start: word.text[0] for words in reading.sentences for word in words}
        starts = [start for tokens in noisy.sentences for start, _ in tokens]
        return sum(
            read.get(at, one).isupper() != one.isupper() for at, one in zip(starts, meant, strict=True)
        )

    wrong = sum(map(wrong_capitals, range(10)))
    monkeypatch.setattr(Chooser, "capitals", lambda _self, _features, numbers: 0.0 * numbers)
    assert wrong < 0.9 * sum(map(wrong_capitals, range(10)))


def test_a_reading_depends_on_no_other_text_thread_or_remembered_spelling(english, monkeypatch):
    texts = [
        "The train left the station at noon.",
        "Tbe prisoner said tbat lie had beeu scnt by tho land- lord, aud hc lcft.",
        "we met barack obama at teh goverbment office",
        "Vrandelski met Vrandelsky and theFrench envoy in NEW YORK.",
        "...",
    ]
    passages = [(Document(text), list(split_sentences(text))) for text in texts]
    alone = [Repairer(english.lexicon).read(*passage) for passage in passages]
    assert english.read_all(passages) == alone
    monkeypatch.setattr("gritner.repairing.remembering.REMEMBERED_SPELLINGS", 3)
    forgetful = Repairer(english.lexicon)
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(forgetful.read_all, [passages[first:] for first in range(len(texts))] * 4))
    assert found == [alone[first:] for first in range(len(texts))] * 4
