import csv

import pytest

import gritner
from gritner.document import Document


def index_of(mentions, label, folder):
    documents = [Document(text, "d") for text, _ in mentions]
    for document, (text, meant) in zip(documents, mentions, strict=True):
        document.entities = [document.entity(0, len(text), label, normalized=meant)]
    gritner.write(documents, folder / "a.names.csv")
    with (folder / "a.names.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_index_gathers_the_spellings_of_a_name(tmp_path):
    mentions = [("Thrumbleton",) * 2] * 2 + [("THRUMBLETON",) * 2, ("Lodnon", "London"), ("London",) * 2]
    found = index_of(mentions, "LOC", tmp_path)
    assert [(row["name"], row["count"]) for row in found] == [("Thrumbleton", "3"), ("London", "2")]
    assert found[1]["spellings"] == "Lodnon (1); London (1)"


@pytest.mark.parametrize(
    ("common", "rare", "label"),
    [
        ("Ireland", "Iceland", "LOC"),
        ("George III", "George II", "PER"),
        ("Prague", "Sprague", "LOC"),
        ("Sprague", "Prague", "LOC"),
        ("A. Campbell", "S. Campbell", "PER"),
    ],
)
def test_names_one_letter_apart_stay_apart(common, rare, label, tmp_path):
    found = index_of([(common, common)] * 30 + [(rare, rare)], label, tmp_path)
    assert [row["count"] for row in found] == ["30", "1"]
