import re

import pytest
from PIL import Image
from playwright.sync_api import expect

import gritner
from gritner.document import Box, Document, Page, PageWord, Repair
from gritner.report.labels import write_audit
from gritner.report.sheets import sheets_of

FIRST = "🎉 Ann Lee saw Lodnon </script><script>alert(1)</script> tday\n"
SECOND = "LONDON" + "\nfiller" * 90 + "\nYork"


@pytest.fixture
def report(tmp_path, tab):
    Image.new("L", (200, 2000), 255).save(tmp_path / "p.png")
    document = Document(FIRST + SECOND, id="p")
    document.pages = [
        Page(n, start, 200, 2000, str(tmp_path / "p.png")) for n, start in [(1, 0), (2, len(FIRST))]
    ]
    for at, word in enumerate(re.finditer(r"\S+", document.text)):
        document.words.append(
            PageWord(*word.span(), (Box(1 + (word.start() >= len(FIRST)), 9, 20 * at, 90, 20 * at + 15),))
        )
    document.repairs = [Repair(14, 20, "London"), Repair(56, 60, "today")]
    names = [
        ("Ann Lee", "PER", 0.6, None),
        ("Lodnon", "LOC", 0.5, "London"),
        ("LONDON", "LOC", 0.9, "London"),
        ("York", "LOC", 0.9, None),
    ]
    for text, label, confidence, meant in names:
        start = document.text.index(text)
        document.entities.append(
            document.entity(start, start + len(text), label, confidence=confidence, normalized=meant)
        )
    gritner.write(document, tmp_path / "a.html")
    tab.goto((tmp_path / "a.html").as_uri())
    return tab


def test_text_stays_text_and_a_search_leads_to_each_mention_and_back(report):
    assert report.text_content(".text") == FIRST
    assert report.locator("span.repaired").get_attribute("title") == "Read as today"
    assert len([url for url in report.requested if not url.startswith("data:")]) == 1

    report.get_by_label("Search").fill("lodn")
    expect(report.locator("#rows button")).to_have_text(["LondonLOC2"])
    report.click("#rows button")
    report.click("#next")
    expect(report.locator("h2")).to_have_text("p, page 2")
    expect(report.locator("mark.focused:not(.repaired)")).to_have_text("LONDON")
    report.get_by_label("LOC (3)").uncheck()
    report.go_back()
    expect(report.get_by_label("LOC (3)")).to_be_checked()
    report.go_back()
    expect(report.locator("mark.focused")).to_have_text("Lodnon")


def test_counts_follow_the_filter(report):
    report.fill("#confidence", "70")
    expect(report.locator("#types label")).to_have_text(["PER (0)", "LOC (2)"])
    expect(report.locator("#shown")).to_have_text("2 of 4 mentions shown")
    expect(report.locator("mark, #boxes i")).to_have_count(0)


def test_a_name_in_view_has_its_box_in_view(report):
    report.get_by_label("Pages").check()
    report.click("#rows button:has-text('page 2')")
    report.click("mark:has-text('LONDON')")
    expect(report.locator("#boxes i").last).not_to_be_in_viewport()
    report.locator("mark:has-text('York')").scroll_into_view_if_needed()
    expect(report.locator("#boxes i").last).to_be_in_viewport()


@pytest.mark.parametrize("text", ["word " * 9000, "x" * 20_000, "A line.\n" * 3000, ""])
def test_long_text_is_cut_into_sheets_with_nothing_lost(text):
    parts = [text[one.start : one.end] for one in sheets_of(Document(text))]
    assert "".join(parts) == text
    assert max(map(len, parts)) <= 6000


def test_the_audit_page_opens_with_the_probable_and_says_where_they_are(tab, tmp_path):
    suspect = {
        "sentence": 4,
        "start": 0,
        "end": 1,
        "text": "Ann",
        "kind": "missed",
        "file": "a.conll",
        "line": 17,
    }
    suspects = [
        suspect | {"score": score, "given_spans": [], "suggested_spans": []} for score in (0.9, 0.3, 0.2)
    ]
    write_audit(suspects, [["Ann", "left"]] * 3, tmp_path / "a.html", False)
    tab.goto((tmp_path / "a.html").as_uri())
    expect(tab.locator("tr:visible:has(td)")).to_have_text([re.compile(r"90%\s+a.conll, line\s17")])
    expect(tab.locator("summary")).to_contain_text("2")


def test_a_suspect_has_its_file_and_line(write, tiny_model):
    data = write(
        "a.conll", "Ottoline\tB-PER\nleft\tO\nParis\tB-LOC\n\n\nHugo\tB-PER\nleft\tO\nLisbon\tB-PER\n"
    )
    worst = gritner.audit(data, model=tiny_model)[0]
    assert (worst["text"], worst["file"], worst["line"]) == ("Lisbon", str(data), 8)
