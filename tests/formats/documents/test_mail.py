import base64
import mailbox
from email.message import EmailMessage

import pytest

import gritner

HEAD = "From: bo@example.org\nMessage-ID: <1@example.org>\n"


def message(text="Hello", subject=None, **files):
    made = EmailMessage()
    made["From"] = "Åsa Ek <asa@example.org>"
    if subject:
        made["Subject"] = subject
    made.set_content(text)
    for name, content in files.items():
        made.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return made


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-2", "cp1250"])
def test_a_message_is_decoded(only, transfer, charset):
    made = message(subject="Från Umeå")
    made["Date"] = "Mon, 14 May 2001 16:39:00 -0700"
    made.set_content("Iga Świątek " * 12, charset=charset, cte=transfer)
    document = only("1.", bytes(made))
    assert document.text == "Från Umeå\n\n" + " ".join(["Iga Świątek"] * 12)
    fields = {"from": "Åsa Ek <asa@example.org>", "subject": "Från Umeå", "date": "2001-05-14T16:39:00-07:00"}
    assert document.meta == fields


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_message_that_an_editor_saved(only, encoding):
    content = f"\n{HEAD}To: Åsa\nunindented\nContent-Type: text/plain; charset=iso-8859-1\n\nTill Malmö"
    document = only("a.eml", content.replace("\n", "\r\n").encode(encoding))
    assert (document.text, document.meta["to"]) == ("Till Malmö", "Åsa unindented")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n"])
def test_a_word_that_was_divided_for_transfer_is_whole(only, end):
    content = f"{HEAD}Content-Transfer-Encoding: Quoted-Printable \n\nMal={end}m=C3=B6 and Lund"
    assert only("a.eml", content).text == "Malmö and Lund"


@pytest.mark.parametrize("cut", range(4))
def test_a_body_that_is_cut_short_is_still_decoded(only, cut):
    body = base64.b64encode(b"Ann Lee left").decode()[: 16 - cut]
    assert only("a.eml", f"{HEAD}Content-Transfer-Encoding: base64\n\n{body}").text.startswith("Ann Lee l")


def test_a_memo_is_no_mail_and_prose_is_refused_as_mail(only):
    memo = "From: Ann Lee\nTo: Bo Ek\nSubject: Rome\n\nHello\n"
    assert only("a.txt", memo).text == memo
    with pytest.raises(gritner.GritnerError, match="mail headers"):
        only("a.eml", "Dear Ann,\nhello")


def test_quotation_marks_do_not_stand_in_a_name(only, blocks):
    document = only("a.eml", f"{HEAD}\n> We met Ann\n> Lee\n> > Bo Ek\nEva Berg")
    assert blocks(document) == ["We met Ann\nLee", "Bo Ek", "Eva Berg"]
    flowed = f"{HEAD}Content-Type: text/plain; format=flowed; delsp=yes\n\nStock \nholm\n-- \nBo"
    assert only("a.eml", flowed).text == "Stockholm\n--\nBo"


@pytest.mark.parametrize(
    ("markup", "text"), [("<b>Ann</b><footer>Bo</footer>", "Ann\n\nBo"), ("<img>", "*Ann*")]
)
def test_one_of_the_alternatives_is_read(only, markup, text):
    made = message("*Ann*")
    made.add_alternative(markup, "html")
    made.get_payload()[1].add_related(b"a logo", "image", "png", cid="<logo>", disposition="inline")
    assert only("a.eml", bytes(made)).text == text


def test_attachments_are_documents_with_the_mails_fields(write, docx, caplog):
    outer = message(
        subject="Files",
        a_docx=docx("<w:p><w:r><w:t>Ann Lee</w:t></w:r></w:p>"),
        b_csv=b"id,text\n7,We met Bo Ek in Lund\n",
        c_exe=b"MZ\0",
        d_pdf=b"%PDF-1.4 cut",
    )
    outer.add_attachment(message("Inner", "Old", e_md=b"**Eva**"))
    path, errors = write("a.eml", bytes(outer)), []
    documents = list(gritner.read(path, on_error=errors.append))
    assert [(one.id.partition("#")[2], one.text, one.meta["subject"]) for one in documents] == [
        ("", "Files\n\nHello", "Files"),
        ("a.docx", "Ann Lee", "Files"),
        (documents[2].id.partition("#")[2], "We met Bo Ek in Lund", "Files"),
        ("unnamed.eml", "Old\n\nInner", "Old"),
        ("unnamed.eml/e.md", "Eva", "Old"),
    ]
    assert documents[1].meta["attachment"] == "a.docx"
    assert {one.source for one in documents} == {documents[2].meta["source_file"]} == {str(path)}
    assert "c.exe" in caplog.text
    assert [error.problem.partition(":")[0] for error in errors] == ["attachment d.pdf"]


def test_a_bad_enclosed_message_costs_only_itself(write):
    errors, made = [], message(a_eml=b"Dear Ann,\nhello", b_txt=b"Bo")
    documents = gritner.read(write("a.eml", bytes(made)), on_error=errors.append)
    assert [one.text for one in documents] == ["Hello", "Bo"]
    assert len(errors) == 1


def test_an_attached_workbook_is_read(write, tmp_path):
    gritner.convert(write("a.csv", "text\nWe met Bo Ek in Lund\n"), tmp_path / "a.xlsx")
    made = message(a_xlsx=(tmp_path / "a.xlsx").read_bytes())
    assert [one.text for one in gritner.read(write("a.eml", bytes(made)))] == [
        "Hello",
        "We met Bo Ek in Lund",
    ]


def test_an_attachments_name_is_no_path(write, tmp_path):
    made = message()
    for _ in range(2):
        made.add_attachment("Ann", filename=str(tmp_path / "escaped.txt"))
    documents = list(gritner.read(write("a.eml", bytes(made))))
    assert len({one.id for one in documents}) == 3
    assert not (tmp_path / "escaped.txt").exists()


def test_an_enclosed_message_may_be_encoded(write):
    inner = base64.encodebytes(bytes(message("Inner"))).decode()
    content = f"{HEAD}Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{inner}"
    assert [one.text for one in gritner.read(write("a.eml", content))] == ["", "Inner"]


def test_an_mbox_agrees_with_the_one_that_python_wrote(tmp_path):
    texts = ["One\n\nFrom Rome with love", "Två", "Three"]
    box = mailbox.mbox(tmp_path / "Inbox")
    for text in texts:
        box.add(message(text))
    box.close()
    documents = list(gritner.read(tmp_path / "Inbox"))
    assert [one.text for one in documents] == texts
    assert documents[2].id.endswith("Inbox#3")


def test_a_line_of_prose_does_not_begin_a_message(write):
    prose = "Hi\n\nFrom Rome with love\nYear: 1963"
    path = write("a.mbox", "\ufeff" + f"From - Mon May 14 16:39:00 2001\n{HEAD}\n{prose}\n\n" * 2)
    assert [one.text for one in gritner.read(path)] == [prose, prose]


def enclosed(depth, as_file):
    content = f"{HEAD}\nAnn"
    for _ in range(depth):
        kind = 'application/octet-stream; name="a.eml"' if as_file else "message/rfc822"
        content = f"{HEAD}Content-Type: {kind}\n\n{content}"
    return content


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (enclosed(11, False), "more than 10 deep"),
        (enclosed(11, True), "more than 10 deep"),
        (enclosed(2000, False), "nested more than 30"),
        (f"{HEAD}Content-Type: multipart/mixed; boundary=x\n\n" + "--x\n\nAnn\n" * 1001, "1,000 parts"),
        (f"To: {'a' * 100_001}\n{HEAD}\nAnn", "header is longer"),
    ],
    ids=["enclosed", "attached", "nested", "parts", "header"],
)
def test_a_message_past_a_limit_costs_only_itself(write, content, problem):
    errors = []
    box = "".join(f"From -\n{one}\n\n" for one in (content, enclosed(10, False)))
    assert list(gritner.read(write("a.mbox", box), on_error=errors.append))[-1].text == "Ann"
    [error] = errors
    assert problem in error.problem
