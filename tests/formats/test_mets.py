import io
import tarfile
import zipfile

import pytest

import gritner
from gritner.errors import InputError
from gritner.formats.pages import unpacking


def alto(**blocks):
    def lines(name, text):
        for line in text.split("|"):
            strings = (
                f'<String ID="{name}-{word}" CONTENT="{word}" HPOS="1" VPOS="2" WIDTH="3" HEIGHT="4"/>'
                for word in line.split()
            )
            yield f"<TextLine>{''.join(strings)}</TextLine>"

    content = "".join(
        f'<TextBlock ID="{name}">{"".join(lines(name, text))}</TextBlock>' for name, text in blocks.items()
    )
    return f'<alto><Layout><Page ID="P" WIDTH="50" HEIGHT="90">{content}</Page></Layout></alto>'


def area(file, begin, end=None):
    return f'<fptr><area BETYPE="IDREF" FILEID="{file}" BEGIN="{begin}" END="{end or begin}"/></fptr>'


def mets(logical, areas=("", ""), links="", address="file://./text/"):
    pages = "".join(
        f'<div ID="page{n}" ORDER="{n}"><fptr FILEID="t{n}"/><fptr FILEID="i{n}"/>{areas[n - 1]}</div>'
        for n in (1, 2)
    )
    files = "".join(
        f'<file ID="t{n}" MIMETYPE="text/xml"><FLocat x:href="{address}{n}.xml"/></file>'
        f'<file ID="i{n}"><FLocat x:href="scans/{n}.png"/></file>'
        for n in (1, 2)
    )
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">
    <dmdSec ID="d0"><titleInfo><title>The Lantern</title></titleInfo>
    <dateIssued>03.04.1901</dateIssued></dmdSec>
    <dmdSec ID="d1"><titleInfo><nonSort>The</nonSort><title>Ferry</title></titleInfo></dmdSec>
    <fileSec><fileGrp>{files}</fileGrp></fileSec>
    <structMap TYPE="PHYSICAL"><div>{pages}</div></structMap>
    <structMap TYPE="LOGICAL"><div TYPE="ISSUE" DMDID="d0">{logical}</div></structMap>
    <structLink>{links}</structLink></mets>"""


PAGES = {
    "text/1.xml": alto(head="Price 1d.", a="The ferry left Lis-", b="Soap for sale."),
    "text/2.xml": alto(c="bon on Monday.|It sank."),
}
ARTICLES = (
    '<div ID="one" TYPE="ARTICLE" DMDID="d1">{}</div><div ID="two" TYPE="Advertisement" LABEL="Soap">{}</div>'
)
AREAS = (
    f'<div ID="x">{area("t1", "a-The", "a-Lis-")}</div><div ID="y">{area("t1", "b")}</div>',
    f'<div ID="z">{area("t2", "c")}</div>',
)
STYLES = {
    "areas in the article": mets(
        ARTICLES.format(f"<div>{area('t1', 'a')}</div><div>{area('t2', 'c')}</div>", area("t1", "b"))
    ),
    "links": mets(
        ARTICLES.format("", ""),
        AREAS,
        "".join(
            f'<smLink x:from="{a}" x:to="{b}"/>' for a, b in (("one", "x"), ("one", "page2"), ("two", "y"))
        ),
        "https://library.example/issues/7/text/",
    ),
    "groups of links": mets(
        ARTICLES.format("", ""),
        AREAS,
        "".join(
            "<smLinkGrp>" + "".join(f'<smLocatorLink x:href="#{name}"/>' for name in group) + "</smLinkGrp>"
            for group in (("one", "x", "z"), ("two", "y"))
        ),
        "D:\\work\\text\\",
    ),
}
TEXTS = ["The ferry left Lisbon on Monday.\nIt sank.", "Soap for sale.", "Price 1d."]
ISSUE = PAGES | {"mets.xml": STYLES["links"]}


@pytest.fixture
def unpack(write):
    return lambda files: [write(f"issue/{name}", content) for name, content in files.items()][-1]


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return path


@pytest.mark.parametrize("style", STYLES)
def test_each_article_is_a_document_and_no_text_is_lost(unpack, style):
    path = unpack(PAGES | {"scans/2.png": "x", "mets.xml": STYLES[style]})
    article, advertisement, rest = documents = list(gritner.read(path))
    assert [document.text for document in documents] == TEXTS
    assert (article.id, article.source) == (f"{path}#one", str(path))
    assert article.meta == {
        "newspaper": "The Lantern",
        "date": "1901-04-03",
        "article": "one",
        "kind": "article",
        "title": "The Ferry",
        "page": 1,
    }
    assert [box.page for box in article.entity(15, 21, "LOC").boxes] == [1, 2]
    assert [page.image for page in article.pages] == [None, str(path.parent / "scans/2.png")]
    assert (advertisement.meta["title"], rest.meta["kind"]) == ("Soap", "rest")


def test_an_article_keeps_the_number_of_its_page(unpack):
    article, _ = gritner.read(unpack(PAGES | {"mets.xml": mets(ARTICLES.format(area("t2", "c"), ""))}))
    entity = article.entity(7, 13, "DATE")
    assert (article.meta["page"], entity.page, entity.boxes[0].page) == (2, 2, 2)


def test_without_articles_the_whole_is_one_document(unpack):
    [document] = gritner.read(unpack(PAGES | {"mets.xml": mets("")}))
    assert (len(document.pages), document.meta["title"], len(document.words)) == (2, "The Lantern", 14)


def test_a_folder_is_read_through_its_mets_file_once(unpack):
    folder = unpack(PAGES | {"scans/1.png": "never opened", "manifest.xml": mets(""), **ISSUE}).parent
    assert [document.text for document in gritner.read(folder)] == TEXTS


def test_entities_can_still_be_written_into_a_folders_pages(unpack, tmp_path):
    gritner.convert(unpack(ISSUE).parent, tmp_path / "out", to="alto")
    assert len(list((tmp_path / "out").glob("*.xml"))) == 2


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.tgz", "a.zip"])
def test_archives_of_several_issues(tmp_path, name):
    files = {
        f"{day}/{name}": content for day in ("../../monday", "/tuesday") for name, content in ISSUE.items()
    }
    documents = list(gritner.read(pack(tmp_path / name, files)))
    assert [document.text for document in documents] == TEXTS * 2
    assert documents[3].id == f"{tmp_path / name}#tuesday/mets.xml/one"


@pytest.mark.parametrize(
    ("page", "message"),
    [({}, "no ALTO file for page 2"), ({"text/2.xml": "<alto><La"}, "2.xml: this XML is damaged")],
)
def test_a_missing_or_damaged_page_is_named_and_the_rest_read(unpack, page, message):
    path, errors = unpack({"text/1.xml": PAGES["text/1.xml"], **page, "mets.xml": STYLES["links"]}), []
    assert len(list(gritner.read(path, on_error=errors.append))) == 3
    assert message in str(*errors)


def test_a_mets_file_cannot_name_a_page_elsewhere(write, tmp_path):
    write("private/1.xml", PAGES["text/1.xml"])
    for address in (f"{tmp_path}/private/", "../../../private/"):
        with pytest.raises(InputError, match="names no ALTO page"):
            list(gritner.read(write("a/b/c/mets.xml", mets("", address=address))))


@pytest.mark.parametrize("name", ["a.tar.gz", "a.zip"])
@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_MEMBERS", "more than 2 entries"),
        ("MAX_UNPACKED_BYTES", "expands to more"),
        ("MAX_WHOLE_FILE_BYTES", "larger than"),
    ],
)
def test_limits_of_archives(tmp_path, monkeypatch, name, limit, message):
    monkeypatch.setattr(unpacking, limit, 2)
    with pytest.raises(InputError, match=message):
        list(gritner.read(pack(tmp_path / name, ISSUE)))


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip"])
def test_archives_that_are_cut_short_or_hold_something_else(tmp_path, name):
    with pytest.raises(InputError, match="holds no METS file"):
        list(gritner.read(path := pack(tmp_path / name, PAGES)))
    path.write_bytes(pack(path, ISSUE).read_bytes()[:600])
    with pytest.raises(InputError, match=r"cannot be unpacked|not a whole"):
        list(gritner.read(path))


def test_a_real_issue(shared):
    documents = list(gritner.read(shared / "samples/mets-alto-issue.tar.gz"))
    assert [one.meta["kind"] for one in documents] == ["article"] * 26 + ["advert", "rest"]
    assert [documents[1].meta[key] for key in ("title", "date", "page")] == ["COAL DUTIES.", "1824-02-17", 1]
