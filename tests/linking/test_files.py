import csv
import json
import os
from dataclasses import replace

import openpyxl
import pytest
from lxml import etree
from PIL import Image

import gritner
from gritner.document import Box, Page, PageWord
from gritner.linking.authority import Authority, Record
from gritner.linking.authority_files import has_identifiers

LIST = "id,name,aliases,lat,lon,population\nhttp://example.org/1,Zürich,Zuerich|Turicum,47.37,8.54,420000\n"
ZURICH = Record("http://example.org/1", "Zürich", ("Zuerich", "Turicum"), "loc", 47.37, 8.54, 420000)


def saved(folder, content, name="list.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    "content",
    [
        LIST,
        LIST.encode("utf-16"),
        (
            "Places;;;;;\r\n\r\nPopulation;Name ;ID;Alternate names;Latitude;Longitude\r\n;;;;;\r\n"
            '420.000; Zürich;http://example.org/1;"Zuerich; Turicum";47,37;8,54° E\r\n'
        ).encode("cp1252"),
        "uri\tlabel\tlat\tlng\tpop\n"
        + "".join(
            f"http://example.org/1\t{name}\t47.37\t8.54\t420,000\n" for name in (ZURICH.name, *ZURICH.aliases)
        ),
    ],
    ids=["plain", "utf-16", "german-excel", "a-row-a-name"],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    assert Authority.load(saved(tmp_path, content)).records == [ZURICH]


def test_every_sheet_of_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for title, rows in {
        "People": [["Our people"], ["ID", "Surname", "Forename"], [7.0, "Hume", "David"]],
        "Places": [["Name", "Id"], ["Leith", "L1"]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert Authority.load(tmp_path / "a.xlsx").records == [Record("7", "David Hume"), Record("L1", "Leith")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("number,name\n1,Leith\n", "'number', 'name'.*id_column"),
        ("id,name\n", "no names"),
        ("", "needs a column"),
        ("id,name\n1,Leith\n,Perth\n", "3.*'Perth' has no identifier"),
        ("id,name,lat,lon\n1,Leith,155.9,-3.1\n", "2.*'155.9' is no coordinate"),
        ("id,name,lat,lon\n1,Leith,55.9,\n", "only one of its two"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(gritner.GritnerError, match=message):
        Authority.load(saved(tmp_path, content))


def test_only_a_table_with_both_columns_has_identifiers(tmp_path):
    files = {
        "a.csv": LIST,
        "b.tsv": "ID\tName\n1\tLeith\n",
        "c.csv": "name\nLeith\n",
        "d.txt": LIST,
        "e.csv": "",
    }
    paths = [*(saved(tmp_path, content, name) for name, content in files.items()), tmp_path]
    assert list(map(has_identifiers, paths)) == [True, True, False, False, False, False]


def test_two_lists_cannot_give_one_number_to_two_things(tmp_path):
    people, places = saved(tmp_path, "id,name\n1,Hume\n"), saved(tmp_path, "id,name\n1,Leith\n", "b.csv")
    with pytest.raises(gritner.GritnerError, match=r"b.csv.*'Leith' here and of 'Hume'"):
        Authority.load([people, places])
    assert len(Authority.load([people, people])) == 1


def test_id_column_chooses_among_identifiers(tmp_path):
    path = saved(tmp_path, "id,Our No.,name\n1,A7,Leith\n")
    assert Authority.load(path, "our no").records == [Record("A7", "Leith")]


@pytest.fixture
def export(marked, tmp_path):
    """Links a scanned page and a letter, keeps the result as JSONL, and converts that."""
    page, letter = marked(
        "[LOC Zurich] saw [PER Wm. Barnes] on [DATE 1 May 1840]",
        "[PER Barnes, William] left [LOC Turicum] & [LOC Nowhere] for [MISC Swiss] [SHIP <Éole>] [PER Um]",
    )
    Image.new("L", (400, 200)).save(tmp_path / "p 1.png")
    page.source, page.pages = "p 1.xml", [Page(1, 0, 200, 100, str(tmp_path / "p 1.png"))]
    page.words = [PageWord(0, 6, (Box(1, 10, 20, 40, 30),))]
    page.entities = [page.placed(entity) for entity in page.entities]
    page.entities[2] = replace(page.entities[2], normalized="1840-05-01")
    letter.entities[-1] = replace(letter.entities[-1], confidence=0.3)
    canvas = "https://example.org/{name}/{page}"
    gritner.link([page, letter], tmp_path / "linked.jsonl", authority=saved(tmp_path, LIST), canvas=canvas)

    def converted(name):
        gritner.convert(tmp_path / "linked.jsonl", tmp_path / name)
        return (tmp_path / name).read_text("utf-8-sig")

    return converted


def test_the_register_has_a_row_a_name(export):
    rows = list(csv.DictReader(export("a.names.csv").splitlines()))
    assert [(row["sort_name"], row["count"], row["identifier"], row["places"]) for row in rows] == [
        ("Zurich", "2", ZURICH.ref, "d1; d2"),
        ("Barnes, William", "2", "", "d1; d2"),
        ("Nowhere", "1", "", "d2"),
        ("<Éole>", "1", "", "d2"),
    ]
    assert rows[0]["spellings"] == "Zurich (1); Turicum (1)"
    assert len(export("a.all-names.csv").splitlines()) == 1 + len(rows) + 2


def test_tei_points_to_entries_and_zones(export):
    root = etree.fromstring(export("a.tei.xml").encode())
    by_id = {f"#{one.get('{http://www.w3.org/XML/1998/namespace}id')}": one for one in root.iter()}
    place, person = root.find(".//{*}p/{*}placeName"), root.find(".//{*}p/{*}persName")
    assert [*by_id[place.get("ref")].itertext()][1:] == ["47.37 8.54", ZURICH.ref]
    assert by_id[person.get("ref")].findtext(".//{*}forename") == "William"
    assert (by_id[place.get("facs")].get("lrx"), root.find(".//{*}date").get("when")) == ("40", "1840-05-01")
    assert set(root.xpath("//@ref | //@facs")) <= by_id.keys()


@pytest.mark.skipif("TEI_SCHEMA" not in os.environ, reason="TEI_SCHEMA names no copy of tei_all.rng")
def test_tei_is_valid(export, tmp_path):
    schema = etree.RelaxNG(file=os.environ["TEI_SCHEMA"])
    schema.assertValid(etree.fromstring(export("a.tei.xml").encode()))
    gritner.write([], tmp_path / "empty.tei")
    schema.assertValid(etree.parse(tmp_path / "empty.tei"))


def test_geojson_has_the_linked_places(export):
    [feature] = json.loads(export("a.geojson"))["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [8.54, 47.37]}
    assert (feature["properties"]["identifier"], feature["properties"]["count"]) == (ZURICH.ref, 2)


def test_annotations_aim_at_the_scans_pixels_or_else_at_the_text(export):
    first, second, *_ = items = json.loads(export("a.annotations.json"))["items"]
    assert first["target"]["source"] == "https://example.org/p%201/1"
    assert first["target"]["selector"]["value"] == "xywh=20,40,60,20"
    assert first["body"][-1] == {"type": "SpecificResource", "purpose": "identifying", "source": ZURICH.ref}
    assert second["target"]["selector"][0]["exact"] == "Wm. Barnes"
    assert len({item["id"] for item in items}) == 9


def test_link_writes_the_register_to_a_csv_and_never_over_its_list(marked, tmp_path):
    gritner.write(marked("[LOC Zürich] [LOC Zuerich]"), tmp_path / "a.conll")
    authority = saved(tmp_path, LIST)
    gritner.link(tmp_path / "a.conll", tmp_path / "out.csv", authority=[authority])
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["count"], row["identifier"]) == ("Zürich", "2", ZURICH.ref)
    with pytest.raises(gritner.GritnerError, match="also an input"):
        gritner.link(tmp_path / "a.conll", authority, authority=authority, overwrite=True)


def test_the_index_of_unlinked_documents_groups_them(marked, tmp_path):
    gritner.write(
        marked("Lord [PER Hume], Lady [PER Hume]", "[LOC New-York] [LOC New York]"), tmp_path / "a.names.csv"
    )
    rows = csv.DictReader((tmp_path / "a.names.csv").read_text("utf-8-sig").splitlines())
    assert [(row["name"], row["count"]) for row in rows] == [
        ("New-York", "2"),
        ("Lady Hume", "1"),
        ("Lord Hume", "1"),
    ]


def test_the_register_names_a_rows_table_and_an_articles_only_page(tmp_path):
    row = gritner.Document("Leith", 7, meta={"source_file": "a.csv"})
    article = gritner.Document("Leith", "b.xml#art1", pages=[Page(3, 0)])
    for document in (row, article):
        document.entities = [document.entity(0, 5, "LOC")]
    gritner.write([row, article], tmp_path / "index.names.csv")
    assert '"a.csv#7; b.xml#art1 p. 3"' in (tmp_path / "index.names.csv").read_text("utf-8")
