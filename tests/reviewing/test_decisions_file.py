import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gritner
from gritner import Document, GritnerError
from gritner.decisions import Decisions
from gritner.decisions.anchors import Finder, Identity, Place

FIXTURES = Path(__file__).parents[1] / "fixtures"
IN_FORMAT_1 = [
    ("Ann Lee", "PER", None, "ann", None),
    ("Bath", "LOC", None, "loc-bath-x1e80964e", "G7"),
    ("New York", "LOC", "New York", "loc-new-york-x4cc1138d", None),
    ("Lee", "PER", None, "per-lee-x9d03063a", None),
    ("Cork", "LOC", "Cork", "loc-cork-x460927fa", None),
    ("Bcth", "LOC", None, "loc-bath-x1e80964e", "G7"),
    ("Wells", "LOC", None, "loc-wells-xa44bfa58", None),
    ("Zürjch", "LOC", "Zürich", "z", None),
    ("Rome", "LOC", None, "rome", None),
    ("Ada", "PER", None, "ada", None),
    ("BATH", "LOC", None, "loc-bath-x1e80964e", "G7"),
]
LETTER = (
    "My dear sister, we came to [Bath|LOC] on Tuesday in the rain, and found our old rooms taken.\n"
    "Tomorrow we go on by the early coach to [Wells|PER], where my uncle is said to be waiting for us."
)


def found(path, documents):
    return [
        (one.text, one.label) for each in Decisions.read(path).applied(documents) for one in each.entities
    ]


@pytest.fixture
def decided(desk, marked):
    app = desk(marked(LETTER))
    app.do("reject", "Bath")
    app.do("type", "Wells", label="LOC")
    return app.path


def test_decisions_follow_a_file_that_was_moved_and_converted(decided, marked, tmp_path):
    gritner.write(marked(LETTER.replace("\n", "\r\n\r\n"), "elsewhere/b.txt"), tmp_path / "b.conll")
    assert found(decided, gritner.read(tmp_path / "b.conll")) == [("Wells", "LOC")]


def test_decisions_follow_a_text_that_changed_or_say_that_they_cannot(decided, marked, caplog):
    assert found(decided, [marked("A heading.\n" + LETTER.replace("came", "carne"))]) == [("Wells", "LOC")]
    assert not caplog.text
    assert found(decided, [marked(LETTER.replace("Wells", "Wclls"))]) == [("Wclls", "PER")]
    assert "their text has changed: 1" in caplog.text


def test_decisions_stay_out_of_other_documents(decided, marked, caplog):
    assert found(decided, [marked(f"Copied: {LETTER}", "b.txt")]) == [("Bath", "LOC"), ("Wells", "PER")]
    assert "none of the decisions was made on these documents" in caplog.text


@given(st.lists(st.sampled_from(["a", "bb", "🎉", "é."]), min_size=1, max_size=25), st.data())
def test_a_place_is_found_under_any_white_space(words, data):
    gaps = st.lists(st.sampled_from([" ", "\r\n", "\u00a0"]), min_size=len(words), max_size=len(words))
    at = data.draw(st.integers(0, len(words) - 1))
    texts, starts = [], []
    for own in (data.draw(gaps), data.draw(gaps)):
        pieces = [gap + word for gap, word in zip(own, words, strict=True)]
        texts.append("".join(pieces))
        starts.append(len("".join(pieces[:at]) + own[at]))
    place = Place.of(Identity.of(Document(texts[0])), texts[0], starts[0], starts[0] + len(words[at]))
    assert Finder(Identity.of(Document(texts[1])), texts[1]).find(place) == (
        starts[1],
        starts[1] + len(words[at]),
    )


def test_a_file_of_format_1_opens_whole(tmp_path, desk):
    """Never make these fixtures again. Their actions are of every kind, and one is undone."""
    shutil.copy(FIXTURES / "decisions-1.db", tmp_path / "d.db")
    documents = list(gritner.read(FIXTURES / "decisions-1.jsonl"))
    for own in (documents, [replace(one, id="moved", text=f"{one.text}\n") for one in documents]):
        entities = [one for each in Decisions.read(tmp_path / "d.db").applied(own) for one in each.entities]
        assert [(one.text, one.label, one.normalized, one.group, one.ref) for one in entities] == IN_FORMAT_1
    assert entities[1].candidates[0][2:] == ("Aquae Sulis", 51.4, -2.4)
    assert desk(*documents).session.set_undone(None, True).summary.startswith("Confirmed")


def test_other_files_are_refused_and_left_alone(desk, marked, write, tmp_path, decided):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other, closing(sqlite3.connect(decided)) as newer:
        other.execute("CREATE TABLE letters (text)")
        newer.execute("PRAGMA user_version = 2")
    write("notes.txt", "My notes. " * 20)
    for name, problem in [
        ("other.db", "not a decisions"),
        ("notes.txt", "not a decisions"),
        ("d.db", "upgrade"),
    ]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(GritnerError, match=problem):
            desk(marked(LETTER), name=name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(GritnerError, match="no such decisions file"):
        Decisions.read(tmp_path / "misspelt.db")
    assert not (tmp_path / "misspelt.db").exists()
