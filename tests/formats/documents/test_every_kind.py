import os
import random
import re
from contextlib import suppress

import pytest

import gritner

TEXT = "Ann Lee saw Lodnon"
MAIL = (
    "From: =?utf-8?q?B=C3=B6?= <b@example.org>\nDate: 1 May 2001 16:39 +0000\n"
    'Content-Type: multipart/mixed; boundary="x"\n\n--x\nContent-Type: text/html; charset=latin1\n'
    f"Content-Transfer-Encoding: quoted-printable\n\n<p>{TEXT}</p>\n--x\nContent-Transfer-Encoding: base64\n"
    "Content-Disposition: attachment; filename*0*=utf-8''a; filename*1=.txt\n\nQW5u\n--x--\n"
)
FILES = {
    "a.html": f"<html><meta charset=latin1><body><nav>Home</nav><table><td>{TEXT}</table></html>",
    "a.md": f"---\ntitle: [a, b]\n---\n> **{TEXT}**[^1]\n\n[^1]: \n",
    "a.xml": '<TEI><text><p><persName cert="0.5">Ann Lee</persName> saw '
    "<choice><sic>Lodnon</sic></choice></p></text></TEI>",
    "a.eml": MAIL,
    "a.mbox": f"From -\n{MAIL}\nFrom -\n{MAIL}",
    "a.conllu": "1-2\tAnnLee\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + "".join(
        f"{at}\t{word}\t_\tPROPN\t_\t_\t0\t_\t_\tEntity=({at}-x)\n" for at, word in enumerate(TEXT.split(), 1)
    ),
}
ODD = [
    b"",
    b"\xff",
    b"\0",
    b"\n",
    b"\n\n",
    b"\t",
    b'"',
    b"*",
    b"'",
    b"=",
    b";",
    b"-",
    b"9" * 30,
    b"0",
    "é".encode(),
]


@pytest.mark.parametrize("name", [*FILES, "a.docx"])
def test_repair_does_not_pass_bare_text_off_as_the_input(name, write, docx, tmp_path):
    path = write(name, FILES.get(name) or docx(f"<w:p><w:r><w:t>{TEXT}</w:t></w:r></w:p>"))
    before = path.read_bytes()
    for output in (path, path.with_stem("b")):
        with pytest.raises(gritner.GritnerError, match="markup"):
            gritner.repair(path, output, overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before
    gritner.convert(tmp_path, tmp_path / "b.txt")
    assert "Lee saw Lodnon" in (tmp_path / "b.txt").read_text()


@pytest.mark.parametrize("name", FILES)
def test_nothing_but_our_own_error_comes_out(name, write):
    rng, read = random.Random(0), 0
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 60))):
        pieces = re.findall(rb"\w+|\W", FILES[name].encode())
        for _ in range(rng.randint(1, 3)):
            pieces[rng.randrange(len(pieces))] = rng.choice(rng.choice([ODD, pieces]))
        with suppress(gritner.GritnerError):
            for document in gritner.read(write(name, b"".join(pieces))):
                assert all(one.text == document.text[one.start : one.end] != "" for one in document.entities)
                assert document.breaks == sorted(set(document.breaks))
                read += 1
    assert read
