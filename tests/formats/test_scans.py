import csv
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import gritner
from gritner.errors import GritnerError, InputError
from gritner.formats import tesseract as program
from gritner.formats.pages import images, scans
from gritner.noise.fonts import text_fonts


@pytest.fixture(autouse=True)
def own_page_cache(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(
        "gritner.formats.pages.recognition.cache_path", lambda *key: folder / str(abs(hash(key)))
    )
    return folder


def scan(text):
    image = Image.new("L", (900, 200), 255)
    ImageDraw.Draw(image).text((50, 70), text, font=ImageFont.load_default(40))
    return image


@pytest.mark.parametrize("name", ["a.tiff", "a.pdf"])
def test_each_page_is_recognised_once(tesseract, tmp_path, monkeypatch, name):
    scan("We sailed to London").save(
        tmp_path / name, save_all=True, append_images=[scan("Then home")], resolution=72
    )
    [document] = gritner.read(tmp_path / name)
    assert document.text == "We sailed to London\n\nThen home"
    assert document.words[4].boxes[0][:3] == pytest.approx((2, 50, 80), abs=6)
    monkeypatch.setattr(program, "recognize", None)
    assert list(gritner.read(tmp_path / name)) == [document]


@pytest.mark.parametrize("kind", ["16 bits", "transparent", "turned", "turned TIFF"])
def test_pictures_as_scanners_and_phones_save_them(tesseract, tmp_path, kind):
    image, exif = scan("We sailed to London"), Image.Exif()
    if kind == "16 bits":
        image = Image.fromarray(np.asarray(image, np.uint16) * 200 + 5000)
    elif kind == "transparent":
        image = Image.merge("LA", [Image.new("L", image.size), image.point(lambda grey: 255 - grey)])
    else:
        image, exif[0x0112] = image.rotate(90, expand=True), 6
    image.save(tmp_path / "a.png", "TIFF" if "TIFF" in kind else "PNG", exif=exif)
    assert next(gritner.read(tmp_path / "a.png")).text == "We sailed to London"


@pytest.mark.parametrize("degrees", [90, 180, 270, -9, 96])
def test_a_turned_scan_is_read_upright_and_its_boxes_stay_on_the_picture(tesseract, tmp_path, degrees):
    image = scan("We sailed to London\nand then went home").rotate(
        degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255
    )
    image.save(tmp_path / "a.png")
    [document] = gritner.read(tmp_path / "a.png")
    assert document.text.split() == ["We", "sailed", "to", "London", "and", "then", "went", "home"]
    assert document.pages[0][2:4] == image.size
    for word in document.words:
        image.paste(
            255,
            [round(edge) + 3 * side for edge, side in zip(word.boxes[0][1:], (-1, -1, 1, 1), strict=True)],
        )
    assert image.getextrema()[0] > 200


def test_pages_that_give_nothing_or_gibberish_are_named_once(tesseract, tmp_path, caplog):
    mirrored = ImageOps.mirror(scan("Margaret Wilson sailed for Bergen\nafter several years of hard winters"))
    scan("Then home").save(tmp_path / "a.tif", save_all=True, append_images=[scan(""), scan(""), mirrored])
    scan("").save(tmp_path / "b.png")
    assert [document.text for document in gritner.read(tmp_path)] == ["Then home", ""]
    assert caplog.text.count("a.tif: no text was found on pages 2-3") == 1
    assert caplog.text.count("a.tif: OCR gave gibberish on page 4") == 1


@pytest.mark.parametrize(("roman", "text"), [(60, "Wäscher"), (90, "Wafler")])
def test_doubtful_german_is_read_again_as_fraktur(monkeypatch, roman, text):
    readings = {"deu": f"{roman}\tWafler", "frk": "88\tWäſ<er"}
    monkeypatch.setattr(program, "installed_packs", readings.keys)
    monkeypatch.setattr(
        program, "recognize", lambda _, pack: f"\n5\t1\t1\t1\t1\t1\t0\t0\t90\t9\t{readings[pack]}"
    )
    assert [word.text for word in scans.best_reading(scan("a"), "deu").words()] == [text]


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_page_is_read_again_in_the_language_that_it_shows(
    tesseract, tmp_path, monkeypatch, caplog, is_installed
):
    if "deu" not in program.installed_packs():
        pytest.skip("Tesseract's German pack is not installed")
    if not is_installed:
        monkeypatch.setattr(program, "installed_packs", lambda: {"eng"})
    image = Image.new("L", (1100, 200), 255)
    text = "Der Bürgermeister fuhr gestern nach Köln\nund ist heute mit dem Zug zurückgekommen."
    ImageDraw.Draw(image).text((40, 40), text, font=ImageFont.truetype(text_fonts()[0].path, 40))
    image.save(tmp_path / "a.png")
    [document] = gritner.read(tmp_path / "a.png", language="")
    assert (document.text == text) == is_installed
    assert ("apt install tesseract-ocr-deu" in caplog.text) != is_installed


def test_a_large_picture_is_made_grey_strip_by_strip(monkeypatch):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (50, 40, 4), np.uint8))
    whole = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    monkeypatch.setattr(images, "_STRIP_PIXELS", 300)
    assert images._flattened(image, 1).tobytes() == whole.tobytes()


def test_piped_input_leaves_no_text_in_the_cache(tesseract, own_page_cache, monkeypatch, tmp_path):
    monkeypatch.setattr("gritner.noise.ocr.cache_path", lambda *key: own_page_cache / "noise")
    scan("We sailed to London").save(picture := io.BytesIO(), "PNG")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(picture.getvalue())))
    assert next(gritner.read("-")).text == "We sailed to London"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"We sailed to London")))
    gritner.corrupt("-", tmp_path / "noisy.txt", ocr=1)
    assert "London" in (tmp_path / "noisy.txt").read_text()
    assert not list(own_page_cache.iterdir())


def test_too_many_pixels(tesseract, tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_IMAGE_PIXELS", 1000)
    scan("a").save(tmp_path / "a.png")
    with pytest.raises(InputError, match="more than 1,000 pixels"):
        list(gritner.read(tmp_path / "a.png"))


def test_a_missing_pack_or_program_names_its_install_command(tesseract, tmp_path, monkeypatch):
    scan("a").save(tmp_path / "a.png")
    monkeypatch.setattr(program, "installed_packs", frozenset)
    with pytest.raises(GritnerError, match="apt install tesseract-ocr-est"):
        list(gritner.read(tmp_path / "a.png", language="et"))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GritnerError, match="apt install tesseract-ocr"):
        program.program.__wrapped__()


def test_bad_files_in_a_folder_are_named_and_the_rest_written(tesseract, run, write, tmp_path):
    write("scans/2.png", b"\x89PNG broken"), write("scans/3.pdf", "%PDF-1.4 x")
    scan("We sailed to London").save(tmp_path / "scans/4.png")
    status, _, err = run("tag", tmp_path / "scans", "-o", tmp_path / "names.csv")
    assert status == 2
    assert all(part in err for part in ("2.png: the picture", "3.pdf: this PDF is dam"))
    [row] = csv.DictReader((tmp_path / "names.csv").read_text("utf-8-sig").splitlines())
    assert (row["file"][-5:], row["page"], row["text"], row["type"]) == ("4.png", "1", "London", "LOC")


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("scan-book-review.png", "Kurukshetra University"), ("pdf-scanned.pdf", "Emanuel Goldberg")],
)
def test_real_scans(tesseract, shared, name, phrase):
    assert phrase in " ".join(next(gritner.read(shared / "samples" / name)).text.split())
