import bz2

import pytest

from gritner.errors import InputError
from gritner.formats.reading import find_sources
from gritner.formats.source import ReadOptions
from gritner.knowledge import word_counts
from gritner.knowledge.names import NameList, read_names
from gritner.knowledge.sources import read_passages
from gritner.retrieval import Hit

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">
<page><title>Avon</title><ns>0</ns><revision><text>{{Infobox|a=b}}
The '''Avon''' is a [[river]] in [[South West England|the south west]].&lt;ref&gt;A book&lt;/ref&gt; It has
many [[bridge]]s. [[File:Avon.jpg|thumb|A [[boat]]]]

== History ==
Traders came by sea.</text></revision></page>
<page><title>Talk:Avon</title><ns>1</ns><revision><text>Is it long?</text></revision></page>
<page><title>Afon</title><ns>0</ns><redirect title="Avon"/><revision><text>#REDIRECT</text></revision></page>
</mediawiki>"""


def sentences(path):
    passages = read_passages(find_sources(path, ReadOptions()), "en")
    return [Hit.of(passage.sentence(at), 1) for passage in passages for at in range(len(passage.sentences))]


def test_a_dump_keeps_titles_paragraphs_and_anchors(write):
    first, second, third = sentences(write("dump.xml.bz2", bz2.compress(DUMP.encode())))
    assert first.context("sent-link") == "[Avon] The Avon is a river in the south west."
    assert (
        first.context("sent")
        == "[Avon] The Avon is a <e:River>river</e> in <e:South West England>the south west</e>."
    )
    assert second.context("sent") == "[Avon] It has many <e:Bridge>bridges</e>."
    assert second.context("para") == "[Avon] The Avon is a river in the south west. It has many bridges."
    assert third.context("para") == "[Avon] Traders came by sea."


def test_a_truncated_dump_is_named_with_its_place(write):
    with pytest.raises(InputError, match=r"dump\.xml, line \d+: .* after the page 'Talk:Avon'"):
        sentences(write("dump.xml", DUMP[:-40]))


def test_jsonl_titles_and_bad_lines(write):
    line = '{"title": "Avon", "text": "It is long. It is wet.\\nAnother paragraph."}\n'
    assert [hit.context("para") for hit in sentences(write("a.jsonl", line))][1:] == [
        "[Avon] It is long. It is wet.",
        "[Avon] Another paragraph.",
    ]
    with pytest.raises(InputError, match="line 2"):
        sentences(write("a.jsonl", line + "{oops\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffAnn Lee\r\n\r\n  Lee,  Bo \r\n"),
        ("a.csv", 'Ann Lee\n"Lee, Bo"\n'),
        ("a.csv", "Our staff\nID;Name\n1;Ann Lee\n;\n2;Lee, Bo\n"),
    ],
)
def test_name_lists_as_people_save_them(write, name, content):
    assert list(read_names([NameList.parse(f"PER={write(name, content)}")])) == [
        ("PER", "Ann Lee"),
        ("PER", "Lee, Bo"),
    ]


def test_counting_forgets_the_rarest_to_stay_in_bounds(monkeypatch):
    for name, value in [("MAX_SPELLINGS", 20), ("MAX_PAIRS", 20), ("_PENDING_WORDS", 10)]:
        monkeypatch.setattr(word_counts, name, value)
    counts = word_counts.WordCounts()
    for length in range(1, 28):
        counts.add([f"the river {'x' * length} {'y' * length}"])
    counts.finish()
    pairs = {
        (counts.spellings[a], counts.spellings[b]): total
        for a, b, total in zip(counts.firsts, counts.seconds, counts.pair_totals, strict=True)
    }
    assert len(counts.spellings) <= 20
    assert pairs["the", "river"] == 27


@pytest.mark.parametrize(
    "name", ["enwiki-table-markup.xml.bz2", "bgwiki-latest-pages-articles-shortened.xml.bz2"]
)
def test_real_dumps_leave_no_markup(shared, name):
    found = sentences(shared / "data/wiki_dumps" / name)
    assert sum("<e:" in hit.context("sent") for hit in found) > 20
    assert sum(any(mark in hit.text for mark in ("[[", "{{", "<ref")) for hit in found) <= len(found) / 100
