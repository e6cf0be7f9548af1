import pytest

import gritner
from gritner import Document

HEADER = """<teiHeader><fileDesc><titleStmt><title>A letter</title>
<editor><persName>Ed Itor</persName></editor>
</titleStmt></fileDesc><profileDesc><correspDesc><correspAction type="sent"><persName>Bo Ek</persName>
<date when="1850-03-04"/></correspAction></correspDesc></profileDesc></teiHeader>"""


def tei(body, prologue=""):
    text = f'<text xml:lang="en"><body>{body}</body></text>'
    return f'{prologue}<TEI xmlns="http://www.tei-c.org/ns/1.0">{HEADER}{text}</TEI>'


def test_the_text_is_the_sources_and_names_are_entities(only, blocks):
    document = only(
        "a.xml",
        tei(
            """<head>News</head><p><persName ref="#p1 https://example.org/1"><forename>Ann</forename><note>See
            <orgName>Lloyd's</orgName></note> <del>Low</del><surname>Lee</surname></persName> left <placeName>
            <settlement>Stock <fw>12</fw><pb break="no"/>
            holm</settlement></placeName> with <rs type="person">her aunt</rs><!-- who? --> for
            <name type="place"><choice> <corr>Rome</corr> <sic>Roem</sic> </choice></name>.</p>
            <list><item><app><rdg>One</rdg><lem>Two</lem></app></item>
            <item>Up-<lb break="no"/>sala</item></list>
            <table><row><cell>A</cell><cell><w join="right">B</w> <pc>.</pc></cell></row></table>"""
        ),
    )
    prose = "Ann Lee left Stockholm with her aunt for Roem."
    assert blocks(document) == ["News", prose, "Two", "Up-\nsala", "A", "B.", "See Lloyd's"]
    assert [(one.text, one.label, one.normalized, one.ref) for one in document.entities] == [
        ("Ann Lee", "PER", None, "https://example.org/1"),
        ("Stockholm", "LOC", None, None),
        ("Roem", "LOC", "Rome", None),
        ("Lloyd's", "ORG", None, None),
    ]
    assert document.meta == {
        "title": "A letter",
        "from": "Bo Ek",
        "date": "1850-03-04",
        "declared_language": "en",
    }


def test_a_corpus_gives_a_document_for_each_text(write):
    path = write("a.tei", f"<teiCorpus>{HEADER}{tei('<p>One</p>')}{tei('<p>Two</p>')}</teiCorpus>")
    assert [(one.id, one.text) for one in gritner.read(path)] == [(f"{path}#1", "One"), (f"{path}#2", "Two")]


def test_our_own_tei_comes_back(tmp_path):
    documents = [Document("Ann  Lee\nsaw Lodnon & the Fram.\n\nBye", id="a"), Document("Nobody", id="b")]
    first = documents[0]
    first.entities = [
        first.entity(0, 8, "PER", confidence=0.5),
        first.entity(13, 19, "LOC", normalized="London", ref="Q84"),
        first.entity(26, 30, "SHIP"),
    ]
    gritner.write(documents, tmp_path / "out.xml", to="tei")

    def essence(document):
        names = [(e.start, e.end, e.label, e.confidence, e.normalized, e.ref) for e in document.entities]
        return document.id, document.text, names

    assert list(map(essence, gritner.read(tmp_path / "out.xml"))) == list(map(essence, documents))


def test_nothing_outside_the_file_is_read(only, write):
    private = write("private.txt", "secret").as_uri()
    with pytest.raises(gritner.GritnerError, match="damaged or unsafe"):
        only("a.xml", tei("<p>&x;</p>", f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{private}">]>'))
    included = f'<p>Ann<include xmlns="http://www.w3.org/2001/XInclude" href="{private}" parse="text"/></p>'
    assert only("a.xml", tei(included)).text == "Ann"


def test_nesting_up_to_the_limit_is_read(only):
    assert only("a.xml", tei("<hi>" * 250 + "Ann" + "</hi>" * 250)).text == "Ann"
    with pytest.raises(gritner.GritnerError, match="no text"):
        only("a.xml", tei("<p/>"))
