"""Damaged copies of good files. Set FUZZ_ROUNDS for a longer run."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

import gritner

FIXTURES = Path(__file__).parents[1] / "fixtures"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
WRITTEN = {
    **{
        "a.jsonl": "jsonl",
        "b.jsonl": "doccano",
        "c.jsonl": "prodigy",
        "d.jsonl": "hf",
        "a.json": "label-studio",
    },
    **{
        "a.conll": "conll",
        "a.iob2": "uner",
        "a.tsv": "hipe",
        "a.ann": "brat",
        "a.xml": "alto",
        "b.xml": "page",
    },
}
ODD = [
    b"",
    b"null",
    b"-1",
    b"1e999",
    b"[]",
    b"{}",
    b"true",
    b"NaN",
    b"9" * 30,
    b"\xff",
    b"\\u0000",
    b"\\ud800",
]
ODD += [b" ", b"\t", b"\n", b'"', b"-", "¬".encode(), b"#", b"&#10;"]
TSV = "1 1 0 0 0 0 0 0 50 30 -1 \n5 1 1 1 1 1 1 2 8 9 91 Ro-\n5 1 1 1 2 1 1 2 8 9 9 me\n".replace(" ", "\t")
TYPED = {"words.tsv": TSV, "table.csv": 'Notes\nid,text\n1,"Ann, in\nRome"\n2,We met Bob\n'}


def damaged(content, rng):
    pieces = re.findall(rb"\w+|\W", content)
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(pieces))
        pieces[place : place + rng.choice([1, 1, 1, 3])] = [rng.choice(rng.choice([ODD, pieces]))]
    return b"".join(pieces)


@pytest.mark.parametrize("name", [*WRITTEN, "page.hocr", "words.tsv", "table.csv"])
def test_nothing_but_our_own_error_comes_out(name, tmp_path):
    path, rng, to = tmp_path / name, random.Random(0), WRITTEN.get(name)
    if to:
        [document] = gritner.read(FIXTURES / ("page.xml" if to == "page" else "alto.xml"))
        document.entities = [document.entity(4, 11, "LOC", confidence=0.5, normalized="Man")]
        gritner.write(document, path, to=to)
    else:
        path.write_bytes(TYPED[name].encode() if name in TYPED else (FIXTURES / name).read_bytes())
    good, read = path.read_bytes(), 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(good, rng))
        with suppress(gritner.GritnerError):
            documents = list(gritner.read(path))
            assert all(doc.text[one.start : one.end] == one.text for doc in documents for one in doc.entities)
            output = rng.choice(["jsonl", "conll", "csv", "names", "tei", "hipe", "prodigy", "label-studio"])
            gritner.write(documents, tmp_path / "out.xml", to=to if to in ("alto", "page") else output)
            read += 1
    assert 0 < read < ROUNDS
