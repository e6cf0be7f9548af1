from pathlib import Path

import pytest

import gritner

PAGE = """<!DOCTYPE html><html lang="sv"><head><title>A  visit</title><meta name="author" content="Bo Ek">
<style>p { font-family: Verdana }</style><script>var city = "<p>Berlin</p>";</script></head><body>
<header><a href="/">Home</a> <a href="/x">Shop</a></header><nav>Contact</nav>
<div class="site-menu"><a href="/y">Careers</a></div><!-- Munich -->
<h1>Present</h1><ul><li><a href="/a">Ann Lee</a><li><a href="/b">Eva
  Berg</a></ul>
<p><b>Sø</b>ren&nbsp;Holm<sup>2</sup> of M&amp;S met M<sup>me</sup> Lu&shy;cas<span hidden>Paris</span>.
<p style="display: none">Madrid</p><p><span>Photo</span><span>Ida Moe</span></p>
<table><tr><td><p>Jon Aas</p><td>Troms<wbr>ø<tr><th>Total</table><footer>Acme Ltd</footer></body></html>
<p>Added later"""


def test_a_page_gives_what_a_reader_sees(only, blocks):
    document = only("a.htm", PAGE)
    assert blocks(document) == [
        *("Present", "Ann Lee", "Eva Berg", "Søren Holm 2 of M&S met Mme Lucas."),
        *("Photo", "Ida Moe", "Jon Aas", "Tromsø", "Total", "Added later"),
    ]
    assert document.meta == {"title": "A visit", "author": "Bo Ek", "declared_language": "sv"}
    assert only("saved page", PAGE).text == document.text


def test_links_are_navigation_only_outside_the_main_part(only, blocks):
    links = '<ul><li><a href="a">{}</a></ul>'
    page = f"{links.format('Shop')}<main>{links.format('Ann Lee')}<footer>By Bo Ek</footer></main><p>A remark"
    assert blocks(only("a.html", page)) == ["Ann Lee", "By Bo Ek", "A remark"]


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("iso-8859-2", "iso-8859-2"), ("iso-8859-1", "utf-8"), ("utf-8", "utf-16"), ("nonsense", "utf-8-sig")],
)
def test_the_declared_encoding_counts_unless_the_bytes_say_otherwise(only, label, encoding):
    assert only("a.html", f'<meta charset="{label}"><p>Świątek'.encode(encoding)).text == "Świątek"


def test_xhtml_and_unclosed_elements_lose_nothing(only):
    assert (
        only("a.xhtml", '<?xml version="1.0"?><html><head><title/></head><body>Ann</body></html>').text
        == "Ann"
    )
    assert only("a.html", "<font>Ann " * 1000).text.count("Ann") == 1000
    with pytest.raises(gritner.GritnerError, match="nested"):
        only("a.html", "<div>Ann " * 3000)


def test_hocr_is_still_told_from_a_page(only):
    assert only("a.html", (Path(__file__).parents[2] / "fixtures/page.hocr").read_bytes()).words


def test_our_own_report_is_no_input_and_can_be_made_again(write, tmp_path):
    write("in/a.txt", "Ann Lee")
    for _ in range(2):
        gritner.convert(tmp_path / "in", tmp_path / "in/report.html")
    with pytest.raises(gritner.GritnerError, match="a report that gritner wrote"):
        list(gritner.read(tmp_path / "in/report.html"))


NOTE = """---
title: "Trip: north"
tags: [a, b]
date: 2020-01-02
---
Plans
=====
**Ann Lee** met _Bo_ ![a map](m.png) in [Umeå](https://example.org/u)[^1] &amp; <b>Luleå</b>.<!-- Kiruna -->

- [x] Eva Berg
- Ida Moe

| Jon Aas | Bodø |
|---|---|

[^1]: Sweden
"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_markdown_loses_its_marks_and_keeps_its_fields(only, blocks, end):
    document = only("a.md", NOTE.replace("\n", end))
    prose = "Ann Lee met Bo in Umeå & Luleå."
    assert blocks(document) == ["Plans", prose, "Eva Berg", "Ida Moe", "Jon Aas", "Bodø", "Sweden"]
    assert document.meta == {"title": "Trip: north", "tags": "a, b", "date": "2020-01-02"}


def test_prose_between_rules_is_no_front_matter(only, blocks):
    assert blocks(only("a.markdown", "---\nAnn Lee wrote: hello\n\n---\nBo")) == [
        "Ann Lee wrote: hello",
        "Bo",
    ]


def test_markdown_that_is_nested_too_deeply_is_refused(only):
    assert only("a.md", "> " * 30 + "Ann").text == "Ann"
    with pytest.raises(gritner.GritnerError, match="nested"):
        only("a.md", "> " * 200 + "Ann")


def test_no_name_crosses_an_item_or_a_cell(plain_tagger, only):
    page = "<ul><li>Angela Merkel<li>Barack Obama</ul><table><tr><td>John Smith<td>London</table>"
    [document] = plain_tagger.pipe([only("a.html", page)])
    assert [one.text for one in document.entities] == [
        "Angela Merkel",
        "Barack Obama",
        "John Smith",
        "London",
    ]
