"""Encodings, files that are not read, and where a document came from."""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import gritner
from gritner.errors import GritnerError, InputError
from gritner.formats.options import ReadOptions
from gritner.formats.reading import find_sources
from gritner.formats.streams import open_text

FIXTURES = Path(__file__).parents[1] / "fixtures"
WESTERN = "Frau Köhler zahlte £12 für das Café in Düsseldorf – „zu viel“.\r\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, one) for one in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        ("Plain words. " * 20_000 + WESTERN, "cp1252"),
        ("Иван Петров приехал в Москву вчера вечером.", "cp1251"),
        ("Łukasz Wałęsa mieszka w Łodzi od pięciu lat.", "cp1250"),
    ],
    ids=lambda value: value[:9],
)
def test_text_in_any_usual_encoding(write, text, encoding):
    path = write("a.txt", text.encode(encoding))
    with open_text(path) as file:
        assert [one.text for one in gritner.read(path)] == [file.read()] == [text]


def test_labelled_files_in_utf16(write):
    record = {"text": "Köln", "label": [[0, 4, "LOC"]]}
    for name, content in (
        ("a.json", json.dumps([record], ensure_ascii=False)),
        ("a.txt", "Köln\tB-LOC\nist\tO\n"),
    ):
        assert [one.text for one in next(gritner.read(write(name, content.encode("utf-16")))).entities] == [
            "Köln"
        ]


def test_a_damaged_byte_costs_one_record_and_garbles_no_other(write, tmp_path):
    good = '{"text": "Köln"}\n'.encode()
    with pytest.raises(GritnerError, match=r"1 bad record.*line 2: some bytes are damaged"):
        gritner.convert(write("a.jsonl", good + b'{"text": "K\xf6ln"}\n' + good), tmp_path / "b.jsonl")
    assert [one.text for one in gritner.read(tmp_path / "b.jsonl")] == ["Köln", "Köln"]


def slides():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("ppt/presentation.xml", "<p/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("talk.pptx", slides(), "presentation"),
        ("letter.txt", rb"{\rtf1\ansi Dear Ann}", "rtf"),
        ("letter.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "msword"),
        ("data.csv", b"SQLite format 3\0" + bytes(500), "sqlite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_read_is_refused_as_what_it_is(write, name, content, kind):
    with pytest.raises(InputError, match=f"{kind}.*does not read"):
        list(gritner.read(write(name, content)))


def test_every_file_that_a_folder_run_passes_over_can_be_listed(write, tmp_path, caplog):
    passed = [*(f"song{number}.mp3" for number in range(7)), ".hidden.txt", "~$lock.xlsx", "a.txt"]
    for name in [*passed, "a.ann"]:
        write(name, "")
    assert [Path(one.name).name for one in find_sources(tmp_path, ReadOptions())] == ["a.ann"]
    assert "song4.mp3 and 2 more; list_skipped=True" in caplog.text
    find_sources(tmp_path, ReadOptions(list_skipped=True))
    assert all(f"Passed over {tmp_path / name}: " in caplog.text for name in passed)


def test_page_and_box_survive_label_studio_even_on_a_new_span(tmp_path):
    [page] = gritner.read(shutil.copy(FIXTURES / "alto.xml", tmp_path))
    word = page.words[1]
    expected = page.entity(word.start, word.end, "LOC")
    gritner.write(page, tmp_path / "tasks.json", to="label-studio")
    [task] = json.loads((tmp_path / "tasks.json").read_text())
    task["annotations"] = [{"result": [{"value": {"start": word.start, "end": word.end, "labels": ["LOC"]}}]}]
    (tmp_path / "export.json").write_text(json.dumps([task]))
    [again] = gritner.read(tmp_path / "export.json")
    assert expected.boxes
    assert (again.entities, again.source, again.meta) == ([expected], page.source, page.meta)


def test_mentions_name_the_first_file_and_every_records_fields(write, tmp_path):
    entities = [{"start": 0, "end": 3, "label": "PER"}]
    records = [{"id": "letters/a.txt#2", "by": "Mia"}, {"id": 7, "to": ["Bob"]}]
    path = write(
        "a.jsonl", "\n".join(json.dumps(one | {"text": "Ann", "entities": entities}) for one in records)
    )
    gritner.convert(path, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["file"], row["by"], row["to"]) for row in csv.DictReader(file)]
    assert rows == [("letters/a.txt", "Mia", ""), (str(path), "", '["Bob"]')]


def test_a_document_knows_its_lines(write):
    [columns] = gritner.read(write("a.conll", "-DOCSTART-\n\nAnn\tB-PER\nleft\tO\n\nBye\tO\n"))
    assert [columns.line_at(columns.text.index(word)) for word in ("Ann", "eft", "Bye")] == [3, 4, 6]
    assert next(gritner.read(write("a.jsonl", '\n{"text": "Ann"}'))).line_at(1) == 2
