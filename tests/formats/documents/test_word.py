import docx as python_docx
import pytest

import gritner
from gritner.formats.documents import word


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs):
    return f"<w:p>{''.join(one if one.startswith('<') else run(one) for one in runs)}</w:p>"


def test_headings_items_and_cells_are_parted_and_fields_are_kept(tmp_path, blocks):
    made = python_docx.Document()
    made.core_properties.title, made.core_properties.author = "Minutes", "Ann Lee"
    made.add_heading("Present")
    made.add_paragraph("Bo Ek", "List Bullet").add_run("lund\nUppsala").bold = True
    for cell, text in zip(made.add_table(1, 2).rows[0].cells, ["Eva Berg", "Lund"], strict=True):
        cell.text = text
    made.sections[0].footer.paragraphs[0].text = "Volvo AB"
    made.save(tmp_path / "no suffix")
    [document] = gritner.read(tmp_path / "no suffix")
    assert blocks(document) == ["Present", "Bo Eklund", "Uppsala", "Eva Berg", "Lund", "Volvo AB"]
    assert (document.meta["title"], document.meta["author"]) == ("Minutes", "Ann Lee")


def test_the_text_is_what_word_shows_with_changes_accepted(only, docx, blocks):
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    body = paragraph(
        "Ann ",
        f"<w:r><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:r>",
        f"<w:del><w:r><w:delText>Low</w:delText></w:r></w:del><w:moveFrom>{run('Moved')}</w:moveFrom>",
        f"<w:ins>{run('Lee')}</w:ins>",
        run("2", '<w:vertAlign w:val="superscript"/>'),
        run("secret", "<w:vanish/>"),
        run("met ", '<w:vanish w:val="0"/>'),
        f"<w:sdt><w:sdtPr/><w:sdtContent>{run('Jean')}</w:sdtContent></w:sdt>",
        "<w:r><w:noBreakHyphen/><w:instrText>HYPERLINK x</w:instrText><w:t>Luc</w:t></w:r>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent></w:sdt>",
        " in ",
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Bern"/><w:listEntry w:val="Basel"/></w:ddList>',
    )
    content = docx(body, header=paragraph("Head"), footnotes=paragraph("Note"), comments=paragraph("Remark"))
    expected = ["Ann Lee 2 met Jean-Luc in Basel", "In a box", "Note", "Remark", "Head"]
    assert blocks(only("a.DOCX", content)) == expected


def test_an_external_entity_is_not_read(only, docx, write):
    prologue = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{write("private.txt", "secret").as_uri()}">]>'
    assert only("a.docx", docx(paragraph("Ann &x;"), prologue)).text == "Ann"


def test_what_is_no_sound_document_is_refused(only, docx, monkeypatch):
    whole = docx(paragraph("Ann Lee " * 100))
    for content, message in [
        (whole[:-40], "damaged"),
        (docx("<w:p>"), "damaged"),
        (docx("<w:p>" * 300 + "</w:p>" * 300), "depth"),
        (docx("<w:p/>"), "no text"),
        (docx(paragraph("Ann") + "<w:altChunk/>"), "yet to merge"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
        (docx(" " * 51_000_000), "expands"),
    ]:
        with pytest.raises(gritner.GritnerError, match=message):
            only("a.docx", content)
    monkeypatch.setattr(word, "MAX_WHOLE_FILE_BYTES", 1000)
    with pytest.raises(gritner.GritnerError, match="larger than the limit"):
        only("a.docx", whole)
