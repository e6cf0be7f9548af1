"""Lists and patterns beside the model."""

import json
import re

import pytest

import gritner
from gritner import GritnerError
from gritner.recognition import patterns


def found(tagger, text):
    return [(one.text, one.label, one.normalized, one.ref) for one in tagger(text).entities]


@pytest.fixture
def catalogue(write):
    rows = "sku;name;aliases\nP1;Ring;\nP2;Zorvex Pro;ZVP\nP3;Plavix;\nP4;Duo;\nP5;Duo;\n"
    return f"PRODUCT={write('products.csv', rows)}"


def test_a_listed_name_gives_its_entry_beside_the_models_names(catalogue):
    assert found(gritner.load(names=catalogue), "Angela Merkel sold a ZVP, a Zorvix Pro and a Duo.") == [
        ("Angela Merkel", "PER", "Angela Merkel", None),
        ("ZVP", "PRODUCT", "Zorvex Pro", "P2"),
        ("Zorvix Pro", "PRODUCT", "Zorvex Pro", "P2"),
        ("Duo", "PRODUCT", "Duo", None),  # Two entries have that name.
    ]


def test_a_known_word_is_not_taken_for_a_listed_one(write):
    things = write("things.txt", "ring\nlatex\nlipitor")
    tagger = gritner.load(names=[f"THING={things}"])
    entities = tagger("We saw Ringo at the Latex works later, with a ring and some lipitpr.").entities
    assert [one.text for one in entities if one.label == "THING"] == ["Latex", "ring", "lipitpr"]


def test_exact_matching_takes_only_the_listed_spelling(catalogue):
    tagger = gritner.load(names=catalogue, exact=True)
    entities = tagger("I have a Zorvix Pro, a ZORVEX PRO and a Zorvex Pro.").entities
    assert [(one.text, one.confidence) for one in entities if one.ref] == [("Zorvex Pro", 1)]


def test_a_pattern_matches_as_written_or_as_repaired():
    settings = {"pattern": [r"ORDER=(?<=#)\d{4}", r"PLATFORM=platform \d+"]}
    text = "The train for order #4711 leaves from platfrom 12 today."
    assert found(gritner.load(**settings), text) == [
        ("4711", "ORDER", "4711", None),
        ("platfrom 12", "PLATFORM", "platform 12", None),
    ]
    assert [one[0] for one in found(gritner.load(**settings, exact=True), text)] == ["4711"]


def test_ready_patterns():
    tagger = gritner.load(pattern=["email", "phone", "money"], repair=False)
    text = "write to jo@Example.org or a@b, or ring +44 20 7946 0958 about £1,200.50, 30 euros and 2 cars."
    assert [one[:3] for one in found(tagger, text)] == [
        ("jo@Example.org", "EMAIL", "jo@example.org"),
        ("+44 20 7946 0958", "PHONE", "+442079460958"),
        ("£1,200.50", "MONEY", "£1,200.50"),
        ("30 euros", "MONEY", "30 euros"),
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "[USD 5m], [3 billion dollars], [40 Japanese yen], [$5] T-shirts, 5 pounds and the TOP 10"),
        ("de", "[3 Mio. Euro], [1.200,50 €] oder [20 Schweizer Franken] für 2 Autos"),
        ("pl", "za [20 zł]"),
        ("unknown", "[€5]"),
    ],
)
def test_money_is_known_by_the_words_of_its_language(language, text):
    plain = text.replace("[", "").replace("]", "")
    sums = [plain[start:end] for start, end, _ in patterns.READY["money"](plain, language)]
    assert sums == re.findall(r"\[(.*?)]", text)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pattern": "postcode"}, "takes TYPE=REGEX"),
        ({"pattern": "X=(a"}, "not a regular expression"),
        ({"types": "ship"}, "needs a GLiNER model"),
        ({"names": "things.txt"}, "needs its type"),
        ({"names": "X=missing.txt"}, "no such file"),
    ],
)
def test_mistakes_are_explained(settings, message):
    with pytest.raises(GritnerError, match=message):
        gritner.load(**settings)


def test_a_pattern_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "MATCH_SECONDS", 0.05)
    with pytest.raises(GritnerError, match="takes too long"):
        gritner.load(pattern="X=(a|aa)+(?<!a)b$", repair=False)("a" * 80 + "b")


def test_a_list_is_not_overwritten_and_reaches_workers(run, write, tmp_path):
    names, text, output = (
        write("ships.jsonl", "Beagle\n"),
        write("a.txt", "the Beagle"),
        tmp_path / "out.jsonl",
    )
    assert "also an input" in run("tag", text, "--names", f"SHIP={names}", "-o", names).err
    assert run("tag", "--names", f"SHIP={names}", text, "-o", output, "--workers", 1).status == 0
    assert json.loads(output.read_text())["entities"][0]["label"] == "SHIP"
