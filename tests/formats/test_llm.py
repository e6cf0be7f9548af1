import json

import pytest

import gritner
from gritner import GritnerError

TEXT = "Ann Lee left New  York for York. In york, Annabel met Barack Obsma and Ann Lee."


@pytest.fixture
def aligned(write):
    def read(entities, text=TEXT, **options):
        [document] = gritner.read(
            write("a.jsonl", json.dumps({"text": text, "entities": entities})), **options
        )
        return [(one.start, one.text, one.label) for one in document.entities], document.meta

    return read


def test_every_mention_of_a_name_is_found_as_whole_words(aligned):
    names = [("York", "LOC"), ("New York", "LOC"), ("Ann Lee", "PER"), ("barack obsma", "PER")]
    assert aligned([{"name": name, "type": label} for name, label in names]) == (
        [
            (0, "Ann Lee", "PER"),
            (13, "New  York", "LOC"),
            (27, "York", "LOC"),
            (54, "Barack Obsma", "PER"),
            (71, "Ann Lee", "PER"),
        ],
        {},
    )


def test_a_mended_name_is_found_and_an_invented_one_is_counted(aligned, caplog):
    names = ["Barack Obama", "Annabe", "Hugo", " "]
    found, fields = aligned([{"text": name, "label": "PER"} for name in names])
    assert found == [(54, "Barack Obsma", "PER")]
    assert [one["text"] for one in fields["unaligned_entities"]] == ["Annabe", "Hugo", ""]
    assert "the text lacks them: 3" in caplog.text


def test_a_wrong_offset_picks_the_nearest_mention(aligned):
    entities = [{"text": "Ann Lee", "label": "PER", "start": 68, "end": 75}]
    assert aligned(entities, from_="llm")[0] == [(71, "Ann Lee", "PER")]
    with pytest.raises(GritnerError, match="from_='llm'"):
        aligned(entities)


@pytest.mark.parametrize(
    "entities", [{"PER": ["Annabel"], "ORG": None}, {"PER": "Annabel"}, [["Annabel", "PER"]]]
)
def test_names_by_type_and_pairs(aligned, entities):
    assert aligned(entities, from_="llm")[0] == [(42, "Annabel", "PER")]


def test_a_name_of_two_types_is_not_guessed(aligned):
    entities = [{"text": "Jordan", "label": label} for label in ("PER", "LOC")]
    assert aligned(entities, "Jordan saw Jordan")[0] == [(0, "Jordan", "PER"), (11, "Jordan", "LOC")]
    assert aligned(entities, "Jordan")[0] == []


def test_text_without_spaces(aligned):
    assert aligned([{"text": "北京", "label": "LOC"}], "我在北京工作")[0] == [(2, "北京", "LOC")]
