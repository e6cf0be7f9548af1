"""No command replaces a file that may hold a person's work, and one bad record does not lose a run."""

import json
import shutil
import sys
from dataclasses import replace

import pytest

import gritner
from gritner.errors import GritnerError, InputError
from gritner.formats.options import ReadOptions, WriteOptions
from gritner.formats.processing import check_output, process

GOLD = "Ann\tB-PER\nleft\tO\nRome\tB-LOC\n\n"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
    return folder


def tag(inputs, output, to=None, overwrite=False):
    """Calls each text's first three letters a name."""

    def transform(documents):
        return (replace(one, entities=[one.entity(0, 3, "X", confidence=0.9)]) for one in documents)

    process(inputs, output, transform, ReadOptions(ignore_labels=True), WriteOptions(to, overwrite))


@pytest.mark.parametrize("name", ["found.conll", "found.jsonl", "found.csv", "found.conll.gz"])
def test_our_own_output_is_replaced_until_somebody_edits_it(write, tmp_path, name):
    output = tmp_path / name
    tag(write("a.txt", "Ann left"), output)
    first = output.read_bytes()
    tag(write("b.txt", "Bob came"), output)
    assert output.read_bytes() != first
    output.write_bytes(edited := output.read_bytes() + b"\n")
    with pytest.raises(InputError, match=r"changed since.*overwrite=True"):
        tag(tmp_path / "b.txt", output)
    assert output.read_bytes() == edited
    tag(tmp_path / "b.txt", output, overwrite=True)
    assert output.read_bytes() != edited


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gold.conll", GOLD),
        ("a.ann", "T1\tPER 0 3\tAnn\n"),
        ("texts.jsonl", '{"text": "Ann"}\n'),
        ("gold.jsonl", '{"text": "Ann", "entities": [{"start": 0, "end": 3, "label": "PER"}]}\n'),
        ("accounts.csv", "year,sum\n1901,4\n"),
    ],
)
def test_a_strangers_file_stays(write, name, content):
    output = write(name, content)
    with pytest.raises(InputError, match="a person's work"):
        tag(write("a.txt", "Ann left"), output)
    with pytest.raises(InputError, match="a person's work"):
        check_output(output, WriteOptions())
    assert output.read_text() == content
    assert not list(output.parent.glob(".*"))


def test_a_rerun_needs_no_cache(write, tmp_path, cache):
    text = write("a.txt", "Ann left")
    tag(text, tmp_path / "a.conll"), tag(text, tmp_path / "a.jsonl"), tag(text, tmp_path / "brat", "brat")
    shutil.rmtree(cache)
    tag(text, tmp_path / "a.conll"), tag(text, tmp_path / "brat", "brat"), tag(text, write("empty.conll", ""))
    tag(write("b.txt", "Bob came"), tmp_path / "a.jsonl")
    assert "Bob" in (tmp_path / "a.jsonl").read_text()


def test_corrections_to_a_sample_stay(write, tmp_path):
    gritner.sample(gold := write("gold.conll", GOLD), checked := tmp_path / "checked.conll")
    checked.write_text(corrected := GOLD.replace("LOC", "ORG"))
    with pytest.raises(InputError, match="changed since"):
        gritner.sample(gold, checked)
    assert checked.read_text() == corrected


def test_found_spans_do_not_replace_given_ones(write, tmp_path):
    gritner.convert(gold := write("gold.conll", GOLD), tmp_path / "a.ann")
    with pytest.raises(InputError, match="another source"):
        tag(gold, tmp_path / "a.ann")


def test_a_folder_keeps_unrelated_files_and_another_sources(write, tmp_path):
    first, second = (write(f"{name}.jsonl", json.dumps({"id": 1, "text": name})) for name in ("Ann", "Bob"))
    notes = write("mine/1.txt", "My notes")
    with pytest.raises(InputError, match="a person's work"):
        tag(first, notes.parent, "brat")
    assert [(path, path.read_text()) for path in notes.parent.iterdir()] == [(notes, "My notes")]
    tag(first, folder := tmp_path / "out", "brat")
    first.write_text(json.dumps({"id": 1, "text": "Anna"}))
    tag(first, folder, "brat")
    with pytest.raises(InputError, match="another source"):
        tag(second, folder, "brat")
    assert (folder / "1.txt").read_text() == "Anna"
    tag(second, folder, "brat", overwrite=True)
    assert (folder / "1.txt").read_text() == "Bob"


def test_an_input_behind_a_standard_stream_stays(write, tmp_path, monkeypatch):
    gritner.convert(write("a.conll", GOLD), path := tmp_path / "b.conll")
    with path.open() as file, pytest.raises(InputError, match="also an input"):
        monkeypatch.setattr(sys, "stdin", file)
        tag("-", path)
    with path.open("a") as file, pytest.raises(InputError, match="one of the inputs"):
        monkeypatch.setattr(sys, "stdout", file)
        tag(path, None)
    assert path.read_text() == GOLD


@pytest.mark.parametrize("bad", ['{"text": ', '{"text": 7}', '{"body": "x"}', "[1]"])
def test_a_bad_record_is_named_and_the_rest_are_written(run, write, tmp_path, bad):
    path = write("a.jsonl", f'{{"text": "one"}}\n{bad}\n{{"text": null}}\n')
    outcome = run("convert", path, "-o", tmp_path / "b.jsonl")
    assert (outcome.status, "a.jsonl, line 2" in outcome.err) == (2, True)
    assert [one.text for one in gritner.read(tmp_path / "b.jsonl")] == ["one", ""]


def test_a_bad_line_of_columns_costs_one_sentence(write, tmp_path):
    with pytest.raises(GritnerError, match=r"1 bad record.*line 6"):
        gritner.convert(write("a.conll", f"{GOLD}Bob\tB-PER\ncame\n\n{GOLD}"), tmp_path / "b.conll")
    assert (tmp_path / "b.conll").read_text() == GOLD * 2


def test_nothing_is_skipped_where_the_input_would_be_replaced(write):
    path = write("a.jsonl", content := '{"text": "one"}\n{\n')
    with pytest.raises(InputError, match="line 2"):
        tag(path, path, overwrite=True)
    assert path.read_text() == content


def test_only_bad_records_give_one_error_and_no_output(write, tmp_path, caplog):
    with pytest.raises(InputError, match="line 1"):
        tag(write("a.jsonl", '{"text": 7}\n' * 3), tmp_path / "b.jsonl")
    assert (caplog.text, (tmp_path / "b.jsonl").exists()) == ("", False)
