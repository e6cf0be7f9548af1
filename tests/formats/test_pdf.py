import math
import textwrap

import pytest
from PIL import Image, ImageDraw, ImageFont

import gritner
from gritner.errors import InputError

LEFT = [
    "The council of the town has asked Nora",
    "Price to look at the bridge near Cape",
    "Town, which has been shut since May.",
]
RIGHT = [
    "A teacher from the north wrote to Edgar",
    "Moss about the stone that the Royal",
    "Society has kept for a hundred years.",
]


def pdf(content, page="", catalog="", trailer="", more=(), font="Helvetica"):
    """Objects in `more` are numbered from 5, and the page knows the first two as /A and /B."""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 600 400]>>",
        f"<</Type/Page/Parent 2 0 R{page}/Contents 4 0 R/Resources<</XObject<</A 5 0 R/B 6 0 R>>"
        f"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/{font}>>>>>>>>",
        stream(content),
        *more,
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF"


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def at(left, top, text, size=10):
    return f"BT /F {size} Tf {left} {400 - top} Td ({text}) Tj ET\n"


def column(left, lines, top=50, leading=12):
    return [at(left, top + leading * row, line) for row, line in enumerate(lines)]


def by_row(*columns):
    return "".join(cell for row in zip(*columns, strict=True) for cell in row)


def scan(text):
    image = Image.new("L", (600, 100), 255)
    ImageDraw.Draw(image).text((20, 30), text, font=ImageFont.load_default(40))
    entries = (
        "/Subtype/Image/Width 600/Height 100/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/ASCIIHexDecode"
    )
    return stream(image.tobytes().hex() + ">", entries)


@pytest.fixture
def read(write, monkeypatch, tmp_path):
    monkeypatch.setenv("GRITNER_CACHE", str(tmp_path / "cache"))
    return lambda *parts, **more: next(gritner.read(write("a.pdf", pdf(*parts, **more))))


def units(document):
    """The runs of text that a name may lie in."""
    text = document.text
    for offset in reversed(document.breaks):
        text = f"{text[:offset]}\n\n{text[offset:]}"
    return [" ".join(part.split()) for part in text.split("\n\n")]


def test_a_text_layer_has_boxes_from_the_top_and_whole_words(read):
    document = read(at(20, 30, "We saw Man-") + at(20, 42, "chester today"))
    assert document.text == "We saw Manchester today"
    first, second = document.words[2].boxes
    assert (first.top, second.left, second.top) == pytest.approx((21, 20, 33), abs=3)


@pytest.mark.parametrize("order", ["by row", "left first", "right first", "upwards"])
def test_columns_are_read_in_turn_however_they_are_drawn(read, order):
    left, right = column(20, LEFT), column(240, RIGHT)
    body = {
        "by row": by_row(left, right),
        "left first": "".join(left + right),
        "right first": "".join(right + left),
        "upwards": by_row(left[::-1], right[::-1]),
    }[order]
    document = read(
        at(20, 380, "Page 1") + at(20, 32, "News of the week from all over the county", 16) + body
    )
    assert units(document) == [
        "News of the week from all over the county",
        " ".join(LEFT),
        " ".join(RIGHT),
        "Page 1",
    ]


def test_a_gutter_no_wider_than_two_spaces(read):
    left, right = ([line.rjust(39) for line in LEFT], RIGHT)
    document = read(by_row(column(20, left), column(20 + 6 * 41, right)), font="Courier")
    assert " ".join(document.text.split()) == " ".join(LEFT + RIGHT)


@pytest.mark.parametrize("is_by_row", [True, False])
def test_justified_columns_with_spaces_wider_than_the_gutter(read, is_by_row):
    def justified(left, text):
        lines = textwrap.wrap(text, 24)
        stretches = [6 * (24 - len(line)) / line.count(" ") for line in lines[:-1]]
        return [f"{tw} Tw {line}" for tw, line in zip([*stretches, 0], column(left, lines), strict=True)]

    texts = [" ".join(LEFT), " ".join(RIGHT)]
    left, right = justified(20, texts[0]), justified(20 + 6 * 26, texts[1])
    assert units(read(by_row(left, right) if is_by_row else "".join(left + right), font="Courier")) == texts


def test_a_table_is_read_by_rows_and_its_cells_are_parted(read):
    rows = [("Nora Price", "Cape Town"), ("Edgar Moss Junior", "Lisbon"), ("Hugo Lind", "New York")]
    people, towns = zip(*rows, strict=True)
    assert units(read(by_row(column(20, people), column(115, towns)))) == [
        cell for row in rows for cell in row
    ]


def test_typewritten_spaces_that_line_up_part_nothing(read):
    lines = [
        "We all saw Nora Price in the",
        "old mill at Cape Town in May,",
        "and so did Hugo Lind of Bergen.",
    ]
    assert units(read("".join(column(20, lines)), font="Courier")) == [" ".join(lines)]


def test_double_spaced_prose_stays_together(read):
    assert units(read("".join(column(20, LEFT, leading=24)))) == [" ".join(LEFT)]


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_lines_keep_their_order_and_boxes_follow_the_page(read, write, drawn, shown):
    import pypdfium2

    cosine, sine = round(math.cos(math.radians(drawn))), round(math.sin(math.radians(drawn)))
    content = f"{cosine} {sine} {-sine} {cosine} 300 200 cm 1 0 0 1 0 -400 cm " + "".join(column(5, LEFT))
    document = read(content, f"/Rotate {shown}")
    assert document.text == "\n".join(LEFT)
    image = pypdfium2.PdfDocument(document.source)[0].render(grayscale=True).to_pil()
    boxes = [word.boxes[0] for word in document.words]
    edges = [pick(box[side] for box in boxes) for side, pick in enumerate((min, min, max, max), 1)]
    assert document.pages[0][2:4] == image.size
    assert edges == pytest.approx(image.point(lambda grey: grey < 200).getbbox(), abs=4)


def test_nothing_outside_the_crop_box_is_read(read):
    document = read(
        at(120, 130, "Shown") + at(20, 130, "Beside") + at(120, 380, "Below"), "/CropBox[100 100 400 300]"
    )
    assert document.text == "Shown"
    assert document.words[0].boxes[0][1:3] == pytest.approx((20, 21), abs=3)


def test_accents_that_are_drawn_apart_join_their_letters(read):
    words = r"[(K) -111 (\310) 444 (oln, Franc) 416 (\313) -83 "
    words += r"(ois, Mart) 30 (\302) 303 (\365n and O\302Brien)] TJ"
    assert read(f"BT /F 12 Tf 20 300 Td {words} ET").text == "Köln, François, Martín and O´Brien"


@pytest.mark.parametrize("catalog", ["/AcroForm<</Fields[5 0 R 6 0 R 7 0 R 8 0 R]>>", ""])
def test_what_was_typed_into_a_form_stands_beside_its_label(read, catalog):
    widget = "<</Type/Annot/Subtype/Widget/Rect[100 {} 300 {}]{}>>"
    fields = [
        widget.format(346, 360, "/FT/Tx/T(a)/V(Nora Price)"),
        widget.format(316, 330, "/FT/Ch/Ff 131072/T(b)/V<FEFF004B00F6006C006E>"),
        widget.format(200, 214, "/FT/Tx/F 2/T(c)/V(Hidden)"),
        widget.format(100, 114, "/FT/Btn/T(d)/V/Yes"),
        "<</Type/Annot/Subtype/FreeText/Rect[20 50 200 64]/Contents(Edgar Moss)>>",
    ]
    annotations = "/Annots[5 0 R 6 0 R 7 0 R 8 0 R 9 0 R]"
    document = read(at(20, 50, "Name") + at(20, 80, "Town"), annotations, catalog, more=fields)
    assert units(document) == ["Name", "Nora Price", "Town", "Köln", "Edgar Moss"]
    assert document.words[1].boxes[0][1:] == (100, 40, 300, 54)


@pytest.mark.parametrize(
    "placing",
    [
        "q 240 0 0 40 20 200 cm /A Do Q",
        "q 0 240 -40 0 400 20 cm /A Do Q",
        "q 40 0 0 40 20 200 cm /B Do Q",
    ],
    ids=["small", "on its side", "in a form"],
)
def test_a_picture_of_text_is_recognised_beside_any_amount_of_real_text(tesseract, read, placing):
    form = stream("6 0 0 1 0 0 cm /A Do", "/Subtype/Form/BBox[0 0 6 1]/Resources<</XObject<</A 5 0 R>>>>")
    content = "".join(column(20, LEFT + RIGHT)) + f"{placing} " + at(20, 390, "Page 1")
    document = read(content, more=[scan("We sailed to London"), form])
    assert units(document) == [" ".join(LEFT + RIGHT), "We sailed to London", "Page 1"]


def test_a_scan_that_an_engine_has_read_is_not_read_again(read, monkeypatch):
    monkeypatch.setattr("gritner.formats.pages.scans.best_reading", None)
    content = "q 600 0 0 100 0 300 cm /A Do Q 3 Tr " + at(20, 68, "We sailed to Londom", 41)
    assert read(content, more=[scan("We sailed to London")]).text == "We sailed to Londom"


def test_without_tesseract_the_text_layer_is_kept_and_the_page_named(read, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    document = read(
        "q 600 0 0 100 0 100 cm /A Do Q " + at(20, 20, "Stamp"), more=[scan("We sailed to London")]
    )
    assert document.text == "Stamp"
    assert "the pictures on page 1 seem to hold text" in caplog.text


def test_an_encrypted_file(read):
    with pytest.raises(InputError, match="encrypted"):
        read("", trailer=f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>")
