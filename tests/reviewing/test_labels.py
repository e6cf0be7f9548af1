import json

import pytest

import gritner
from gritner import GritnerError
from gritner.formats.options import ReadOptions
from gritner.labels.decided import decided_data
from gritner.labels.pairing import pair_up
from gritner.model.source import find_model

CHEAP = "Ann\tO\nLee\tB-LOC\nleft\tO\n\nWe\tO\nsaw\tO\nBath\tB-LOC\n\nDitto\tB-PER\nagain\tO\n"
SUSPECT = {"sentence": 0, "start": 0, "end": 2, "text": "Ann Lee", "kind": "wrong boundary", "score": 0.9}
SUSPECT["suggested_spans"] = [{"start": 0, "end": 2, "label": "PER"}]


@pytest.fixture
def cheap(write):
    return write("cheap.conll", CHEAP)


@pytest.fixture
def checked(cheap, desk, write, tmp_path):
    """A suspect is mended and confirmed, a drawn sentence confirmed, and one more label rejected."""
    gritner.sample(cheap, tmp_path / "drawn.json", n=3)
    queues = str(write("suspects.jsonl", json.dumps(SUSPECT))), str(tmp_path / "drawn.json")
    app = desk(*gritner.read(cheap), queues=queues)
    screen = app.screen(view="0")
    assert (screen["queues"], screen["mention"]["text"]) == (["suspects.jsonl", "drawn.json"], "Lee")
    app.do("suggestion", view="0", row="0")
    assert app.screen(view="0")["suggestions"][0]["taken"]
    app.do("confirm", view="0", row="0")
    assert app.screen(view="1")["row"]["title"] == "We saw Bath"
    app.do("confirm", view="1", row="1")
    app.do("reject", "Ditto")
    return app.path


def test_convert_writes_the_corrected_labels(cheap, checked, run):
    outcome = run("convert", cheap, "--decisions", checked, "--to", "conll")
    assert outcome.out.split()[1::2] == ["B-PER", "I-PER", "O", "O", "O", "B-LOC", "O", "O"]
    assert (
        run("convert", cheap, "--decisions", checked, "-o", checked, "--to", "conll", "--overwrite").status
        == 2
    )


def test_link_obeys_them(cheap, checked, run):
    rows = run("link", cheap, "--decisions", checked, "--to", "names").out.splitlines()[1:]
    assert sorted(row.split(",")[0] for row in rows) == ['"Ann Lee"', '"Bath"']


def test_tag_obeys_them(cheap, checked, run):
    entities = json.loads(run("tag", cheap, "--no-repair", "--decisions", checked).out)["entities"]
    assert [(one["text"], one["confidence"]) for one in entities] == [("Ann Lee", 1.0), ("Bath", 1.0)]


def test_training_takes_confirmed_sentences_as_checked(cheap, checked):
    data = decided_data(cheap, cheap, None, ReadOptions(), checked, is_noisy=False)
    assert [one.tags[0] for one in data.train] == [one.tags[0] for one in data.dev] == ["B-PER", "O", "O"]
    data = decided_data(cheap, None, None, ReadOptions(), checked, is_noisy=True)
    assert [one.tags for one in data.train] == [["O", "B-LOC", "O"], ["O", "O", "B-LOC"], ["O", "O"]]
    assert pair_up(data.train, data.checked).checked == [
        (0, ["B-PER", "I-PER", "O"], "audit"),
        (1, ["O", "O", "B-LOC"], "sample"),
    ]


def test_a_model_learns_a_type_that_only_decisions_have(desk, invent, tiny_encoder, tmp_path):
    app = desk(document := invent(120))
    for place in {one.text for one in document.entities if one.label == "LOC"}:
        app.do("type", place, scope="alike", label="PORT")
    gritner.train(
        document, tmp_path / "m", decisions=app.path, encoder=tiny_encoder, repair=False, epochs=1, typos=0
    )
    assert find_model(tmp_path / "m").tags == ["O", "B-PER", "I-PER", "B-PORT", "I-PORT"]


@pytest.mark.parametrize(
    "content", [json.dumps(SUSPECT | {"text": "Bob"}), json.dumps(SUSPECT | {"sentence": 9}), "Other\tO\n"]
)
def test_a_queue_for_other_input_is_refused(cheap, desk, write, content):
    queue = write("queue.jsonl" if "{" in content else "queue.conll", content)
    with pytest.raises(GritnerError, match="not those of the input"):
        desk(*gritner.read(cheap), queues=(str(queue),))
