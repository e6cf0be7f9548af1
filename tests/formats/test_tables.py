import csv
import datetime
import io
import json
import sys
import zipfile
from dataclasses import replace

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import gritner
from gritner.document import Repair
from gritner.errors import GritnerError, InputError
from gritner.formats.options import AS_INPUT, ReadOptions, WriteOptions
from gritner.formats.processing import process
from gritner.formats.reading import find_sources, read_sources
from gritner.formats.tables.reading import table_rows
from gritner.rewriting import rewritten

ROWS = [
    ["id", "author", "note"],
    ["7", "Mia Holt", 'Ann Lee left Rme, she said "today"'],
    ["8", "", ""],
    ["9", "Jörg", "Rme is far;\nwe stay at home for now"],
]


def as_csv(rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def read(path, **options):
    return list(read_sources(find_sources(path, ReadOptions(**options))))


def tag(path, output, to=None, **options):
    def found(document):
        start = document.text.find("Rme")
        return replace(document, entities=[document.entity(start, start + 3, "LOC")] if start >= 0 else [])

    reading = ReadOptions(ignore_labels=True, **options)
    process(path, output, lambda documents: map(found, documents), reading, WriteOptions(to))


def repair(path, output, **options):
    def repaired(document):
        start = document.text.find("Rme")
        return rewritten(document, [Repair(start, start + 3, "Rome")] if start >= 0 else [])

    process(path, output, lambda some: map(repaired, some), ReadOptions(**options), WriteOptions(), AS_INPUT)


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAVED = {
    "plain": as_csv(),
    **{name: as_csv(delimiter=one) for name, one in zip("stpc", ";\t|^", strict=True)},
    "quoted": as_csv(quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "titled": "Notes, as exported\n\n" + as_csv([["Printed:", "2026-03-04", ""], *ROWS]),
    "gaps": as_csv([*ROWS[:2], [], ["", "", ""], *ROWS[2:], []]),
    "hinted": "sep=;\r\n" + as_csv(delimiter=";"),
    "joined": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_however_it_was_saved(write, tmp_path, name):
    path = write("a.csv", SAVED[name])
    documents = read(path, column="NOTE " if name == "titled" else None)
    assert [(one.id, one.meta["author"], one.text) for one in documents] == list(map(tuple, ROWS[1:]))
    repair(path, tmp_path / "b.csv", column="note")
    assert (tmp_path / "b.csv").read_bytes().decode() == SAVED[name].replace("Rme", "Rome")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_in_another_encoding(write, encoding):
    assert read(write("a.csv", as_csv().encode(encoding)))[2].meta["author"] == "Jörg"


CELLS = st.text(st.sampled_from('ab ,;"\n|:'), max_size=12).map(lambda text: f"w{text}")


@given(cells=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), separator=st.sampled_from(",;\t"))
def test_any_cells_are_read_as_the_csv_module_wrote_them(tmp_path_factory, cells, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(as_csv([("who", "text"), *cells], delimiter=separator).encode())
    assert [(one.meta["who"], one.text) for one in read(path)] == cells


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\nHello, Ann\nBye, Bob\n", ["Hello, Ann", "Bye, Bob"]),
        ("a.csv", "We met Ann today\nWe left Rome, too\n", ["We met Ann today", "We left Rome, too"]),
        ("a.tsv", "1\tWe met Ann\n2\tWe left Rome\n", ["We met Ann", "We left Rome"]),
        (
            "a.tsv",
            'n\ttext\n1\t"Hello Ann\n2\tSix feet 2"\n3\t"Go" he said\n',
            ['"Hello Ann', 'Six feet 2"', '"Go" he said'],
        ),
        ("a.tsv", "text\tsku\nWe met Ann\tB-12\nWe left Rome\tS-7\n", ["We met Ann", "We left Rome"]),
        ("a.csv", "n,kind,payload\n1,comment,We met Ann at home\n", ["We met Ann at home"]),
        ("a.jsonl", '{"by": "Mia", "body": "We met Ann"}\n{"body": null}', ["We met Ann", ""]),
        ("a.csv", "n,text,\n1,We met Ann,x\n2,We left Rome,y\n", ["We met Ann", "We left Rome"]),
        (
            "a.csv",
            "1,We met Ann,\n2,We left Rome,7\n3,We are home,8\n",
            ["We met Ann", "We left Rome", "We are home"],
        ),
        ("export", "n,text\n1,We met Ann\n", ["We met Ann"]),
        (
            "a.txt",
            "Well, text, they say, is cheap\nYes, it is, I, think\n",
            ["Well, text, they say, is cheap\nYes, it is, I, think\n"],
        ),
    ],
)
def test_no_row_is_lost_or_taken_for_another(write, name, content, texts):
    assert [one.text for one in read(write(name, content))] == texts


def test_the_column_is_named_or_the_columns_are_listed(write, caplog):
    caplog.set_level("INFO", "gritner")
    read(write("a.csv", as_csv().replace("note", "what")))
    assert "reading the column 'what'" in caplog.text
    path = write("b.csv", "question,answer\nWho left Rome today?,It was Ann Lee\n")
    for options in ({}, {"column": "reply"}):
        with pytest.raises(InputError, match="'question', 'answer'"):
            read(path, **options)
    assert [one.text for one in read(path, column="2")] == ["It was Ann Lee"]


def test_a_row_with_too_many_cells_is_named_and_stays_in_the_table(write, tmp_path):
    content = "n,text\n1,Rme\n2,Rme, again\n3,Rme\n"
    with pytest.raises(GritnerError, match="line 3: it has 3 cells"):
        repair(write("a.csv", content), tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == "n,text\n1,Rome\n2,Rme, again\n3,Rome\n"


@pytest.mark.parametrize("to", ["jsonl", "label-studio", "doccano", "prodigy"])
def test_cells_and_rows_reach_the_mentions_by_any_route(write, tmp_path, to):
    path = write("a.csv", as_csv([["id", "type", "note"], *ROWS[1:]]))
    tag(path, tmp_path / "between.json", to)
    gritner.convert(tmp_path / "between.json", tmp_path / "mentions.csv")
    with (tmp_path / "mentions.csv").open(encoding="utf-8-sig") as file:
        found = [
            [row[key] for key in ("file", "source_row", "type", "input_type")] for row in csv.DictReader(file)
        ]
    assert found == [[str(path), "2", "LOC", "Mia Holt"], [str(path), "4", "LOC", "Jörg"]]


def test_our_own_mentions_are_not_taken_for_text(write, tmp_path, caplog):
    write("in/a.txt", "Rme"), write("in/b.txt", "Rme")
    for _ in range(2):
        tag(tmp_path / "in", mentions := tmp_path / "in" / "found.csv")
    with pytest.raises(InputError, match="gritner's own"):
        read(mentions)
    assert [one.text for one in read(tmp_path / "in")] == ["Rme", "Rme"]
    assert "Passed over" in caplog.text


@pytest.mark.parametrize("target", ["b.table.csv", "b.tsv", "b.xlsx", "b.parquet"])
@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_tagged_table_gains_columns_and_is_read_again(write, tmp_path, kind, target):
    rows, path = [[*row, "own" if at else "entities"] for at, row in enumerate(ROWS)], tmp_path / f"a.{kind}"
    if kind == "parquet":
        parquet.write_table(
            pa.Table.from_pylist([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]), path
        )
    else:
        write(path.name, as_csv(rows)) if kind == "csv" else workbook(path, rows)
    tag(path, tmp_path / target)
    tag(tmp_path / target, again := tmp_path / f"again-{target}")
    assert next(table_rows(again))[1] == [*rows[0], "found_entities", "repairs"]
    documents = read(again)
    assert [[one.id, one.meta["author"], one.text, one.meta["entities"]] for one in documents] == rows[1:]
    assert [[entity.text for entity in one.entities] for one in documents] == [["Rme"], [], ["Rme"]]


def test_a_table_from_a_pipe_is_written_back(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"id,sku,text\n1,Rme,in Rme\n")))
    repair("-", None)
    assert capsys.readouterr().out == "id,sku,text\n1,Rme,in Rome\n"


def test_records_are_written_back_with_only_their_text_changed(write, tmp_path):
    record = {"text": "Rme", "n": 1, "body": "in Rme"}
    repair(path := write("a.jsonl", json.dumps(record)), tmp_path / "b.jsonl", column="body")
    assert (tmp_path / "b.jsonl").read_text() == json.dumps(record | {"body": "in Rome"}) + "\n"
    tag(path, tmp_path / "c.jsonl", column="body")
    found = json.loads((tmp_path / "c.jsonl").read_text())
    assert (found["text"], found["input_text"], found["entities"][0]["start"]) == ("in Rme", "Rme", 3)


def test_a_workbook_keeps_its_other_cells_and_sheets(tmp_path):
    day = datetime.datetime(2026, 3, 4)
    notes = [
        ["My notes"],
        [],
        [None, "day", "n", "text"],
        [None, day, 7, "in Rme"],
        [None, day, "=C4+1", "at home"],
    ]
    path = workbook(tmp_path / "a.xlsx", notes, [["year", "sum"], [1901, 4]], [["text"], ["Rme"]])
    first, _, last = read(path)
    assert (first.meta["day"], first.meta["n"], first.meta["source_row"]) == ("2026-03-04", 7, 4)
    assert last.meta["source_sheet"] == "Sheet2"
    repair(path, tmp_path / "b.xlsx")
    sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "b.xlsx")]
    assert sheets[0][3:] == [(None, day, 7, "in Rome"), (None, day, "=C4+1", "at home")]
    assert sheets[1:] == [[("year", "sum"), (1901, 4)], [("text",), ("Rome",)]]
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx") as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml", "xl/worksheets/sheet3.xml"]


def test_text_never_becomes_a_formula(write, tmp_path):
    tag(write("a.csv", "n,text\n-5,=SUM(A1) Rme\n"), tmp_path / "b.xlsx")
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["B2"].data_type == "s"
    repair(tmp_path / "b.xlsx", tmp_path / "c.csv")
    assert "\n-5,'=SUM(A1) Rome," in (tmp_path / "c.csv").read_text()


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table({"day": [datetime.date(2026, 3, 4)] * 2, "tags": [[1], []], "text": ["in Rme", None]})
    parquet.write_table(table, tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")[0].meta.items() >= {"day": "2026-03-04", "tags": [1]}.items()
    repair(tmp_path / "a.parquet", tmp_path / "b.parquet")
    assert parquet.read_table(tmp_path / "b.parquet") == table.set_column(2, "text", [["in Rome", None]])


def test_workbooks_past_the_limits_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "far"
    book.save(tmp_path / "sparse.xlsx")
    with zipfile.ZipFile(workbook(tmp_path / "bomb.xlsx", ROWS), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(51_000_000))
    for name in ("sparse.xlsx", "bomb.xlsx"):
        with pytest.raises(InputError, match="more than the limit"):
            read(tmp_path / name)


def test_rows_of_a_list(write, tmp_path):
    rows = [["Ports", "of 1901"], ["name", "id"], ["Oslo", 7.0]]
    for path in (workbook(tmp_path / "a.xlsx", rows), write("a.csv", "Ports;of 1901\nname;id\n Oslo ;7\n")):
        assert list(table_rows(path, lambda cells: "name" in cells)) == [
            (2, ["name", "id"]),
            (3, ["Oslo", "7"]),
        ]
