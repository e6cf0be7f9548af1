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
    with pytest.raises(InputError, match="--label-list"):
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
