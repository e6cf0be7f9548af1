import csv

import pytest
from lxml import etree
from PIL import Image

import gritner
from gritner.document import Box, Document, Page, PageWord, Repair


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def page(tmp_path):
    Image.new("L", (200, 100), 255).save(tmp_path / "p.png")
    document = Document("=Ann Lee saw Lodnon <script>alert(1)</script> tday", id="p", source="p.png")
    document.pages = [Page(1, 0, 200, 100, str(tmp_path / "p.png"))]
    document.words = [PageWord(a, b, (Box(1, a, 5, b, 15),)) for a, b in [(0, 4), (5, 8), (13, 19)]]
    document.repairs = [Repair(13, 19, "London"), Repair(46, 50, "today")]
    document.entities = [
        document.entity(0, 8, "PER", confidence=0.6, normalized="=Ann Lee"),
        document.entity(13, 19, "LOC", confidence=0.9, normalized="London"),
    ]
    return document


def test_csv_has_a_row_a_mention_and_no_formula(page, tmp_path):
    gritner.write(page, tmp_path / "a.csv")
    first, second = rows(tmp_path / "a.csv")
    assert [first[key] for key in ("file", "page", "box", "text")] == ["p.png", "1", "0 5 8 15", "'=Ann Lee"]
    assert [second[key] for key in ("normalized", "type", "confidence")] == ["London", "LOC", "0.9"]
    assert second["context"] == f"'{page.text}"


def test_tei_marks_names_pages_and_repairs(page, tmp_path):
    gritner.write(page, tmp_path / "a.tei.xml")
    division = etree.parse(tmp_path / "a.tei.xml").find(".//{*}div")
    assert division.findtext(".//{*}placeName//{*}corr") == "London"
    assert division.find(".//{*}pb").get("n") == "1"
    etree.strip_elements(division, "{*}corr")
    assert "".join(division.itertext()).strip() == page.text
