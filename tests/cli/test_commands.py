import inspect
import json
import shutil
import subprocess
import sys

import pytest

import gritner
from gritner.cli import COMMANDS
from gritner.formats import processing
from gritner.options import help_of

COLUMNS = "Jonh\tB-PER\nSmith\tI-PER\nlivse\tO\nin\tO\nLodnon\tB-LOC\n\n"


def test_tag_writes_one_record_a_document(run, write):
    status, out, _ = run(
        "tag", write("a.txt", "Paris is big.\n\nWe met Barack Obsma in Berlim.\n"), "--lines"
    )
    records = [json.loads(line) for line in out.splitlines()]
    assert (status, [len(record["entities"]) for record in records]) == (0, [1, 0, 2])
    assert list(records[2]["entities"][0]) == ["start", "end", "text", "label", "confidence", "normalized"]


def test_tagged_columns_line_up_and_score(run, write, tmp_path):
    gold = write("gold.conll", COLUMNS)
    run("tag", gold, "-o", tmp_path / "found.conll")
    assert (tmp_path / "found.conll").read_text() == COLUMNS
    assert json.loads(run("score", gold, tmp_path / "found.conll", "--json").out)["f1"] == 100


def test_the_terminal_view_highlights_entities_and_disarms_escapes(run, write, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = run("tag", write("a.txt", "Paris is big. \x1b[2J"), "--to", "terminal").out
    assert "\x1b[1mParis" in out
    assert "\x1b[2J" not in out


def test_repair_keeps_the_format_and_the_labels(run, write, tmp_path):
    assert run("repair", write("a.txt", "I wnat\r\nteh letter.\r\n")).out == "I want\r\nthe letter.\r\n"
    gritner.repair(write("a.conll", COLUMNS), tmp_path / "b.conll")
    assert (
        tmp_path / "b.conll"
    ).read_text() == "John\tB-PER\nSmith\tI-PER\nlives\tO\nin\tO\nLondon\tB-LOC\n\n"


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("missing.txt", None, [], "no such file"),
        ("a.txt", b"\x00\x01\x02\xff", [], "binary data"),
        ("a.jsonl", '\n{"text": \n', [], "line 2"),
        ("a.txt", "Hello", ["--model", "no/such/model"], "no folder named"),
        ("a.txt", "Hello", ["--scope", "page"], "--scope"),
        ("a.txt", "Hello", ["--kb", "nowhere"], "not a knowledge base"),
        ("a.txt", "Hello", ["--keep", "nowhere.txt"], "nowhere.txt"),
    ],
)
def test_a_mistake_gets_one_message_and_no_output(run, write, tmp_path, name, content, options, message):
    path = tmp_path / name if content is None else write(name, content)
    status, _, err = run("tag", path, "-o", tmp_path / "out.jsonl", *options)
    assert status == 2
    assert message in err.splitlines()[-1]
    assert not (tmp_path / "out.jsonl").exists()


def test_no_command_overwrites_its_input(run, write):
    path = write("a.conll", COLUMNS)
    for command in (["tag"], ["repair"], ["convert"], ["corrupt", "--typos", "0.1"]):
        assert run(*command, path, "-o", path).status == 2
    assert path.read_text() == COLUMNS


def test_tagging_from_a_pipe_needs_neither_torch_nor_transformers():
    script = "import sys, gritner; gritner.tag('-'); assert not {'torch', 'transformers'} & set(sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", script], input=b"Paris is big.", capture_output=True, check=True
    )
    assert json.loads(result.stdout)["entities"][0]["text"] == "Paris"


def test_help_loads_no_heavy_library():
    script = (
        "import sys, gritner.cli\n"
        "try: gritner.cli.main()\n"
        "except SystemExit as stop: assert not stop.code\n"
        "assert not {'torch', 'transformers', 'numpy', 'ray'} & set(sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, "train", "--help"], capture_output=True).returncode == 0
    )


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_a_command_offers_every_keyword_of_its_function(run, command):
    status, out, _ = run(command.name, "--help")
    parameters = inspect.signature(command.function).parameters.values()
    assert status == 0
    assert all(" ".join(help_of(one).text.split()[:2]) in " ".join(out.split()) for one in parameters)


def test_a_message_names_a_setting_as_its_user_wrote_it(run, write, tiny_kb):
    assert "--min-confidence must" in run("tag", write("a.txt", "Hi"), "--min-confidence", 2).err
    assert (
        "--kb cannot go with --no-repair"
        in run("tag", write("a.txt", "Hi"), "--kb", tiny_kb, "--no-repair").err
    )
    with pytest.raises(gritner.GritnerError, match=r"^min_confidence must"):
        gritner.load(min_confidence=2)
    with pytest.raises(gritner.GritnerError, match="kb cannot go with repair=False"):
        gritner.load(kb=tiny_kb, repair=False)
    with pytest.raises(TypeError, match="colour"):
        gritner.load(colour="red")


def test_options_may_stand_between_inputs_and_a_dash_may_open_a_query(run, write, tiny_kb):
    out = run("convert", write("a.txt", "One"), "--to", "jsonl", write("b.txt", "Two")).out
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["One", "Two"]
    assert "Paris" in run("search", tiny_kb, "-k", 1, "--", "-a-museum-in-Paris").out


@pytest.mark.parametrize("command", [["tag"], ["repair"], ["label", "--names", "PER=names.txt"]])
def test_scans_are_read_in_the_language_of_the_knowledge_base(
    run, write, tmp_path, monkeypatch, tiny_kb, command
):
    kb = shutil.copytree(tiny_kb, tmp_path / "kb")
    (kb / "gritner.json").write_text((kb / "gritner.json").read_text().replace('"en"', '"de"'))
    languages = []
    monkeypatch.chdir(write("names.txt", "Hugo").parent)
    monkeypatch.setattr(processing, "process", lambda *given, **_: languages.append(given[3].language))
    run(command[0], write("a.txt", "Hallo"), *command[1:], "--kb", kb)
    assert languages == ["de"]


@pytest.mark.parametrize("command", ["sample", "convert", "repair", "tag"])
def test_corrections_are_replaced_only_on_request(run, write, tmp_path, command):
    words = command, write("a.conll", COLUMNS), "-o", (output := tmp_path / "out.conll")
    run(*words)
    written = output.read_text()
    output.write_text(corrected := written.replace("B-LOC", "B-ORG"))
    assert (run(*words).status, output.read_text()) == (2, corrected)
    assert (run(*words, "--overwrite").status, output.read_text()) == (0, written)
