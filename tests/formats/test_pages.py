from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import gritner
from gritner.document import Box
from gritner.errors import GritnerError, InputError

FIXTURES = Path(__file__).parents[1] / "fixtures"
ALTO, PAGE, HOCR = ((FIXTURES / name).read_text("utf-8") for name in ("alto.xml", "page.xml", "page.hocr"))
HEADER = "level page_num block_num par_num line_num word_num left top width height conf text"


def tsv(*lines):
    rows = [
        f"5\t1\t1\t1\t{number}\t{place}\t{10 * place}\t{20 * number}\t8\t10\t91.5\t{word}"
        for number, line in enumerate(lines, 1)
        for place, word in enumerate(line.split(), 1)
    ]
    return "\n".join([HEADER.replace(" ", "\t"), "1\t1\t0\t0\t0\t0\t0\t0\t500\t300\t-1\t", *rows]) + "\n"


def only(path):
    [document] = gritner.read(path)
    return document


def mark(document, name, label):
    start = document.text.index(name)
    document.entities.append(document.entity(start, start + len(name), label))
    return document.entities[-1]


def test_an_alto_word_in_two_parts_appears_once_with_both_boxes(write):
    document = only(write("a.xml", ALTO))
    assert document.text == "To (Manchester)\n\nGoodbye."
    assert mark(document, "Manchester", "LOC").boxes == (Box(1, 30, 0, 70, 10), Box(1, 0, 20, 70, 30))
    assert [word.confidence for word in document.words] == [0.9, 0.6, None]


def test_page_follows_the_order_and_the_lowest_index_and_misses_no_region(write):
    document = only(write("a.xml", PAGE))
    assert document.text == "To New\nYork!\n\nRight.\n\nLeft out."
    assert mark(document, "New\nYork", "LOC").boxes == (Box(1, 30, 0, 60, 10), Box(1, 0, 20, 90, 30))


def test_hocr_headers_captions_and_bare_lines_are_read(write):
    document = only(write("a.hocr", HOCR))
    assert document.text == "Café\n\nAT&T\nOnly lines\n\nRome"
    assert [word.confidence for word in document.words[:2]] == [0.01, 0.9]
    assert (mark(document, "Rome", "LOC").page, mark(document, "lines", "LOC").page) == (2, 1)


def test_a_sentence_runs_on_into_the_next_block(write):
    blocks = tsv("The Bank of", "England fell.", "So").replace("5\t1\t1\t1\t2", "5\t1\t2\t1\t1")
    assert only(write("a.tsv", blocks)).text == "The Bank of\nEngland fell.\n\nSo"


def test_prose_that_fills_a_column_goes_on_in_the_next(write):
    lines = [
        "The board met on Monday and it heard",
        "a long report on the ferry from Ada",
        "Byron, who had been away all year.",
    ]
    rows = tsv(*lines).replace("5\t1\t1\t1\t3", "5\t1\t2\t1\t1")
    assert "Ada\n\nByron" in only(write("below.tsv", rows)).text
    document = only(write("beside.tsv", rows.replace("\t60\t8", "\t20\t8")))
    assert (document.text, document.breaks) == ("\n".join(lines), [])


def test_list_items_and_distant_words_are_parted(write):
    document = only(
        write(
            "a.tsv", tsv("Present:", "Nora Price", "Edgar Moss", "Hugo Lind").replace("\t20\t80", "\t300\t80")
        )
    )
    assert [document.text[at:].split()[0] for at in document.breaks] == ["Nora", "Edgar", "Hugo", "Lind"]


@pytest.mark.parametrize("order", ["b2 b1", "l3 l1", "l3 l1 l2", "s3 s1 s2"])
def test_an_alto_reading_order_may_list_blocks_lines_or_strings(write, order):
    lines = [f'<TextLine ID="l{n}"><String ID="s{n}" CONTENT="Line {n}."/></TextLine>' for n in (1, 2, 3)]
    references = "".join(f'<ElementRef REF="{name}"/>' for name in order.split())
    content = (
        f"<alto><ReadingOrder><OrderedGroup>{references}</OrderedGroup></ReadingOrder><Layout><Page>"
        f'<TextBlock ID="b1">{lines[0]}{lines[1]}</TextBlock>'
        f'<TextBlock ID="b2">{lines[2]}</TextBlock></Page></Layout></alto>'
    )
    assert only(write("a.xml", content)).text == "Line 3.\n\nLine 1.\nLine 2."


def test_in_tsv_quotes_and_null_are_words(write):
    assert only(write("a.tsv", tsv('"Dear NA null', 'sir," "Hi,"'))).text == '"Dear NA null\nsir," "Hi,"'


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("in Lon-", "don now", "in London now"),
        ("in Lon¬", "don", "in London"),
        ("WASH-", "INGTON", "WASHINGTON"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("Stratford-", "upon-Avon", "Stratford-upon-Avon"),
        ("pre-", "and post-war", "pre-\nand post-war"),
        ("so -", "then", "so -\nthen"),
        ("1914-", "1918", "1914-\n1918"),
    ],
)
def test_hyphens_at_line_ends(write, first, second, text):
    assert only(write("a.tsv", tsv(first, second))).text == text


@pytest.mark.parametrize(("content", "name"), [(ALTO, "Manchester"), (PAGE, "New\nYork")])
def test_entities_are_written_back_once_and_read_again(write, tmp_path, content, name):
    document = only(write("a.xml", content))
    to, expected = "alto" if content is ALTO else "page", [mark(document, name, "LOC")]
    gritner.write(document, tmp_path / "b.xml", to=to)
    gritner.convert(tmp_path / "b.xml", tmp_path / "c.xml")
    for written in (only(tmp_path / "b.xml"), only(tmp_path / "c.xml")):
        assert (written.text, written.entities) == (document.text, expected)
    root = etree.parse(tmp_path / "c.xml").getroot()
    if to == "alto":
        assert [etree.QName(child).localname for child in root] == ["Tags", "Layout"]
        assert len(root.findall(".//{*}String[@TAGREFS]")) == 2
    else:
        assert [one.getparent().get("id") for one in root.iter("{*}Labels")] == ["w2", "c2"]
        assert (
            root.find(".//*[@id='c1']")
            .get("custom")
            .startswith("readingOrder {index:0;} place {offset:3; length:3;")
        )


LINES = ["The Parisian train from  Paris went to Paris, New", "York New", "York and Lon-", "don (Paris)."]
WHOLE_LINES = {
    "alto": "<alto><Layout><Page><TextBlock>{}</TextBlock></Page></Layout></alto>".format(
        "".join(f'<TextLine><String CONTENT="{line}"/></TextLine>' for line in LINES)
    ),
    "page": "<PcGts><Page><TextRegion>{}</TextRegion></Page></PcGts>".format(
        "".join(f"<TextLine><TextEquiv><Unicode>{line}</Unicode></TextEquiv></TextLine>" for line in LINES)
    ),
}


@pytest.mark.parametrize("to", WHOLE_LINES)
@given(data=st.data())
def test_any_entities_come_back_from_whole_lines_in_their_place(tmp_path_factory, to, data):
    folder = tmp_path_factory.mktemp("lines")
    (folder / "a.xml").write_text(WHOLE_LINES[to])
    document = only(folder / "a.xml")
    letters = [at for at, letter in enumerate(document.text) if not letter.isspace()]
    edges = sorted(data.draw(st.sets(st.sampled_from(letters), max_size=16)))
    spans = zip(edges[::2], edges[1::2], strict=False)
    document.entities = [document.entity(first, last + 1, "LOC") for first, last in spans]
    gritner.write(document, folder / "b.xml", to=to)
    assert only(folder / "b.xml").entities == document.entities


def test_another_tools_tag_on_a_whole_line_marks_whole_words(write):
    content = WHOLE_LINES["alto"].replace("<String", '<String TAGREFS="t"', 1)
    content = content.replace(
        "<Layout>", '<Tags><NamedEntityTag ID="t" TYPE="LOC" LABEL="Paris"/></Tags><Layout>'
    )
    assert [(one.start, one.text) for one in only(write("a.xml", content)).entities] == [
        (24, "Paris"),
        (38, "Paris"),
    ]


def test_a_word_that_a_correction_left_behind_lends_no_box_to_a_longer_one(write):
    line = "</Word><TextEquiv><Unicode>To Newark, New</Unicode></TextEquiv></TextLine>"
    document = only(write("a.xml", PAGE.replace("</Word></TextLine>", line)))
    assert [word.boxes[0].left for word in document.words[:3]] == [0, 0, 30]


@pytest.mark.parametrize(
    ("name", "scan"),
    [("1.2.3.tsv", "1.2.3.png"), ("UP.tsv", "UP.PNG"), ("1.2.png.tsv", "1.2.png"), ("1.5.tsv", "1.5.webp")],
)
def test_a_page_gets_its_own_scan(write, name, scan):
    write("1.png", "another page's")
    assert only(write(name, tsv("a"))).pages[0].image is None
    own = write(scan, "x")
    two_pages = tsv("a") + "5\t2\t1\t1\t1\t1\t0\t0\t8\t10\t90\tb\n"
    assert [page.image for page in only(write(name, two_pages)).pages] == [str(own), None]


def test_entities_are_not_written_into_a_file_whose_text_differs(write, tmp_path):
    document = only(write("a.xml", ALTO))
    write("a.xml", ALTO.replace("Goodbye", "Farewell"))
    with pytest.raises(GritnerError, match="differs"):
        gritner.write(document, tmp_path / "b.xml", to="alto")


def test_xml_never_loads_an_external_entity(write):
    secret = write("secret.txt", "hidden")
    path = write(
        "a.xml", f'<!DOCTYPE PcGts [<!ENTITY x SYSTEM "{secret.as_uri()}">]>' + PAGE.replace("Right", "&x;")
    )
    with pytest.raises(InputError, match="unsafe") as error:
        only(path)
    assert "hidden" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", ALTO[:400], "damaged"),
        ("a.xml", "<alto>" + "<a>" * 5000 + "</a>" * 5000 + "</alto>", "damaged"),
        ("a.xml", "<mets/>", "names no ALTO page"),
        ("a.hocr", HOCR[:400], "cut short"),
        ("a.hocr", HOCR.replace("Rome", "<b>" * 5000 + "Rome"), "nested"),
        ("a.hocr", "<html><body>Hello</body></html>", "not hOCR"),
        ("a.tsv", tsv("a b") + "5\t1\n", "line 5"),
    ],
    ids=range(7),
)
def test_damaged_files(write, name, content, message):
    with pytest.raises(InputError, match=message):
        only(write(name, content))


def test_a_file_cannot_name_a_picture_elsewhere(write):
    private = write("private/photo.png", "x")
    path = write("scans/1901/page/a.xml", PAGE.replace("a.png", str(private)))
    assert only(path).pages[0].image is None
    beside = write("scans/1901/photo.png", "x")
    assert only(path).pages[0].image == str(beside)


def test_a_scan_with_its_ocr_beside_it_is_read_once(write, tmp_path):
    write("p1.alto.xml", ALTO), write("p1.png", "never opened")
    assert only(tmp_path).pages[0].image == str(tmp_path / "p1.png")


@pytest.mark.parametrize(
    ("name", "words", "phrase", "times"),
    [
        ("hocr-tesseract5.hocr", 524, "England", 3),
        ("hocr-ocropy-lines.html", 502, "Alice", 7),
        ("hocr-kraken.hocr", 204, "&tre", 1),
        ("alto2-abbyy-hyphens.xml", 127, "naissance", 1),
        ("alto3-tesseract.xml", 62, "Guſtav Krüger", 2),
        ("alto4-no-spaces.xml", 113, "Zittauer", 1),
        ("page2018-words.xml", 134, "Hartkopf", 3),
        ("page2017-lines.xml", 264, "Bemerkungen und Beobachtungen", 1),
        ("tesseract-no-header.tsv", 60, "lazy fox", 4),
        ("pdf-text-layer.pdf", 403, "GAVIN NEWSOM", 1),
    ],
)
def test_real_files(shared, name, words, phrase, times):
    document = only(shared / "samples" / name)
    assert (len(document.words), " ".join(document.text.split()).count(phrase)) == (words, times)
    assert all(word.boxes for word in document.words)


@pytest.mark.parametrize("title", ["x_wconf 85", "x_confs 80 90", "x_confs 0.8 0.9"])
def test_hocr_confidence_in_percent_or_as_a_share(write, title):
    word = f"<span class='ocrx_word' title='bbox 1 1 9 9; {title}'>Ox</span>"
    [document] = gritner.read(
        write("a.hocr", f"<html><body><div class='ocr_page'>{word}</div></body></html>")
    )
    assert document.words[0].confidence == pytest.approx(0.85)
