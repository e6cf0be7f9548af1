import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gritner
from gritner import Document
from gritner.errors import InputError

WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=5)
ROWS = st.lists(st.tuples(WORDS, st.sampled_from(["O", "B-PER", "I-PER", "B-LOC"])), min_size=1, max_size=6)
SUFFIXES = {
    **dict.fromkeys(["jsonl", "doccano", "prodigy", "hf"], ".jsonl"),
    **{"json": ".json", "label-studio": ".json", "brat": ".ann", "spacy": ".spacy"},
    **{"conll": ".conll", "uner": ".iob2", "hipe": ".tsv"},
}


def spans(documents):
    return [(one.text, one.label) for document in documents for one in document.entities]


@pytest.mark.parametrize("to", SUFFIXES)
@given(sentences=st.lists(ROWS, min_size=1, max_size=3))
def test_text_and_entities_survive_every_format(to, sentences):
    document = Document.from_tokens(*([[row[side] for row in rows] for rows in sentences] for side in (0, 1)))
    with tempfile.TemporaryDirectory() as folder:
        gritner.write(document, path := Path(folder, f"a{SUFFIXES[to]}"), to=to)
        again = list(gritner.read(path))
    assert spans(again) == spans([document])
    assert " ".join(one.text for one in again).split() == document.text.split()


@pytest.mark.parametrize("to", ["jsonl", "doccano", "prodigy", "label-studio", "brat", "spacy"])
def test_running_text_keeps_its_white_space_and_offsets(tmp_path, to):
    document = Document("  🎉 Ann\r\nLee's  Paris-based firm.\n\n")
    document.entities = [document.entity(4, 12, "PER"), document.entity(16, 21, "LOC")]
    gritner.write(document, path := tmp_path / f"a{SUFFIXES[to]}", to=to)
    [again] = gritner.read(path)
    assert (again.text, again.entities) == (document.text, document.entities)


@pytest.mark.parametrize("start", [5, 7])
def test_label_studio_offsets_in_code_points_or_utf16_units(write, start):
    value = {"start": start, "end": start + 5, "text": "Paris", "labels": ["LOC"]}
    task = {
        "data": {"text": "🎉🎉 a Paris b"},
        "annotations": [{"result": [{"type": "labels", "value": value}]}],
    }
    [document] = gritner.read(write("a.json", json.dumps([task])))
    assert [(one.start, one.text) for one in document.entities] == [(5, "Paris")]


def test_a_span_that_misses_its_text_is_an_error(write):
    record = {"text": "Hello Paris", "spans": [{"start": 0, "end": 5, "text": "Paris", "label": "LOC"}]}
    with pytest.raises(InputError, match="line 1: the span 0-5 should be 'Paris'"):
        list(gritner.read(write("a.jsonl", json.dumps(record))))


def test_integer_tags_need_and_use_a_label_list(write, tmp_path):
    path, labels = write("a.jsonl", '{"tokens": ["in", "Rome"], "ner_tags": [0, 1]}'), ["O", "B-LOC"]
    with pytest.raises(InputError, match="with label_list"):
        list(gritner.read(path))
    assert spans(gritner.read(path, label_list=labels)) == [("Rome", "LOC")]
    gritner.convert(path, tmp_path / "b.jsonl", to="hf", label_list=labels)
    assert json.loads((tmp_path / "b.jsonl").read_text())["ner_tags"] == [0, 1]


def test_nested_and_misaligned_spans_are_reported(tmp_path, caplog):
    document = Document.from_tokens([["Bank", "of", "England", "Paris-based"]])
    document.entities = [document.entity(*span) for span in [(0, 15, "ORG"), (8, 15, "LOC"), (16, 21, "LOC")]]
    gritner.write(document, tmp_path / "a.conll")
    assert "nested or overlapping entities left out, because this format cannot hold them: 1" in caplog.text
    assert "widened to whole tokens: 1" in caplog.text


def test_a_folder_of_brat_pairs_reads_each_text_once(write, tmp_path):
    write("a.txt", "Hi\r\nAnn"), write("a.ann", "T1\tPER 3 6\tAnn\r\n")
    assert [spans([document]) for document in gritner.read(tmp_path)] == [[("Ann", "PER")]]


@pytest.mark.parametrize(
    ("name", "entities"),
    [
        ("label-studio-export.json", 2),
        ("doccano-export.jsonl", 11),
        ("prodigy-spans.jsonl", 30),
        ("brat-litbank.ann", 84),
        ("uner-cebuano.iob2", 49),
        ("conll-four-columns.iob", 7),
        ("hf-words-ner.jsonl", 25),
        ("../data/hipe2022/HIPE-2022-v2.1-hipe2020-dev-en.tsv.gz", 966),
    ],
)
def test_real_files(shared, name, entities):
    assert len(spans(gritner.read(shared / "samples" / name))) == entities


def test_offsets_and_labels_that_went_through_a_spreadsheet(write):
    path = write("a.jsonl", '{"text": "in Rome", "label": [[3.0, "7", " LOC "]]}')
    assert spans(gritner.read(path)) == [("Rome", "LOC")]


def test_hipe_columns_are_found_by_their_headings(write):
    path = write("a.tsv", "MISC;Ne Coarse Lit;Token\r\nNoSpaceAfter;B-loc;Rome\r\n_;O;.\r\n")
    assert [(one.text, spans([one])) for one in gritner.read(path)] == [("Rome.", [("Rome", "loc")])]


def test_only_submitted_tasks_are_labels(write, caplog):
    result = [{"value": {"start": 0, "end": 3, "labels": ["PER"]}}]
    tasks = [
        {"annotations": [{"result": result}]},
        {"annotations": [{"result": []}]},
        {"annotations": [{"result": result, "was_cancelled": True}]},
        {"annotations": [], "predictions": [{"result": result, "model_version": "gritner"}]},
        {"predictions": [{"result": result}]},
        {"annotations": []},
    ]
    path = write("a.json", json.dumps([task | {"data": {"text": "Ann"}} for task in tasks]))
    assert [spans([one]) for one in gritner.read(path)] == [[("Ann", "PER")], []]
    assert "nobody has submitted their task: 4" in caplog.text
    assert len(list(gritner.read(path, ignore_labels=True))) == 6


def test_an_ignored_prodigy_record_is_no_example_of_a_text_without_names(write):
    lines = (json.dumps({"text": one, "spans": [], "answer": one}) for one in ("accept", "ignore", "reject"))
    assert [one.text for one in gritner.read(write("a.jsonl", "\n".join(lines)))] == ["accept"]


@pytest.mark.parametrize("emoji", [1, 2, 3, 6])
@pytest.mark.parametrize("width", [1, 2])
def test_doccano_and_brat_offsets_in_either_unit(write, emoji, width):
    text, shift = "🎉" * emoji + " Ann Lee left Rome today, they say", emoji * width
    labels = [[shift + 1, shift + 8, "PER"], [shift + 14, shift + 18, "LOC"]]
    write("a.txt", text)
    for path in (
        write("a.jsonl", json.dumps({"text": text, "label": labels})),
        write("a.ann", "T1\tPER {0} {1}\tAnn Lee\nT2\tLOC {3} {4}\tRome\n".format(*labels[0], *labels[1])),
    ):
        assert spans(gritner.read(path)) == [("Ann Lee", "PER"), ("Rome", "LOC")]


@pytest.mark.parametrize("to", SUFFIXES)
def test_an_entitys_link_and_other_keys_are_kept_or_counted(tmp_path, caplog, to):
    document = Document("in Rome")
    document.entities = [document.entity(3, 7, "LOC", ref="Q220", meta={"NEL-METO": "Q38"})]
    gritner.write(document, path := tmp_path / f"a{SUFFIXES[to]}", to=to)
    [entity] = next(gritner.read(path)).entities
    assert (entity.ref == "Q220") != ("without their ref" in caplog.text)
    assert (entity.meta == {"NEL-METO": "Q38"}) != ("without their other keys" in caplog.text)
    assert entity.ref or to in ("doccano", "hf", "conll", "uner")


def test_hipe_links_and_fine_types_come_back(write, tmp_path):
    rows = [
        "New B-loc B-org B-loc.town _ _ _ Q60 NIL _",
        "York I-loc I-org I-loc.town _ _ _ Q60 NIL EndOfSentence",
    ]
    gritner.write([], tmp_path / "header.tsv", to="hipe")
    body = "".join(row.replace(" ", "\t") + "\n" for row in rows)
    gritner.convert(write("a.tsv", (tmp_path / "header.tsv").read_text() + body), tmp_path / "a.jsonl")
    gritner.convert(tmp_path / "a.jsonl", tmp_path / "b.tsv", to="hipe")
    assert (tmp_path / "b.tsv").read_text().endswith(body)


@pytest.mark.parametrize("own", [{"hashtags": ["a"]}, ["a", "b"], "none"])
@pytest.mark.parametrize("ignore_labels", [False, True])
def test_a_records_own_key_survives_beside_ours(write, tmp_path, own, ignore_labels):
    path = write("a.jsonl", json.dumps({"text": "Ann", "entities": own, "repairs": own, "label": "spam"}))
    documents = list(gritner.read(path, ignore_labels=ignore_labels))
    (
        gritner.write(documents, tmp_path / "b.jsonl"),
        gritner.write(documents, tmp_path / "c.jsonl", to="doccano"),
    )
    ours, theirs = (json.loads((tmp_path / name).read_text()) for name in ("b.jsonl", "c.jsonl"))
    assert (ours["entities"], ours["input_entities"], ours["repairs"]) == ([], own, own)
    assert (theirs["label"], theirs["input_label"]) == ([], "spam")


def test_types_that_differ_only_in_case_are_noticed_once(write, caplog):
    list(gritner.read(write("a.conll", "-DOCSTART-\nOslo\tB-loc\nRome\tB-LOC\n" * 2)))
    assert caplog.text.count("'LOC' stands beside 'loc'") == 1
