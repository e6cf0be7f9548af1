import pytest

import gritner
from gritner import Document, GritnerError
from gritner.document import Span
from gritner.noise.relabelling import carry_spans


@pytest.fixture
def labelled(plain_tagger, prose, tmp_path):
    gritner.write(plain_tagger(prose), tmp_path / "clean.conll")
    return tmp_path / "clean.conll"


def test_typos_keep_every_token_and_label_and_follow_the_seed(labelled, tmp_path):
    outputs = []
    for seed in (1, 1, 2):
        gritner.corrupt(labelled, tmp_path / "noisy.conll", typos=0.3, seed=seed)
        outputs.append((tmp_path / "noisy.conll").read_text())
    assert outputs[0] == outputs[1] != outputs[2]
    tags = [
        [line.rpartition("\t")[2] for line in text.splitlines()]
        for text in (outputs[0], labelled.read_text())
    ]
    assert tags[0] == tags[1]


def test_typos_move_the_offsets_of_running_text(tmp_path):
    document = Document("We saw Ann  Lee\r\nin Paris-based firms.")
    document.entities = [document.entity(7, 15, "PER"), document.entity(20, 25, "LOC")]
    gritner.write(document, tmp_path / "a.jsonl")
    gritner.corrupt(tmp_path / "a.jsonl", tmp_path / "b.jsonl", typos=0.9)
    [noisy] = gritner.read(tmp_path / "b.jsonl")
    assert noisy.entities[0].text == "  ".join(noisy.text.split()[2:4])
    assert noisy.text.split()[5].startswith(noisy.entities[1].text)


@pytest.mark.parametrize(
    ("level", "tokens", "entities"), [(0.1, 66.98, 43.16), (0.2, 47.36, 20.29), (0.3, 35.10, 9.83)]
)
def test_typos_match_the_papers_table_10(shared, tmp_path, level, tokens, entities):
    parts = [shared / f"data/conll03/{part}.conll" for part in ("train", "dev")]
    gritner.corrupt(parts, tmp_path / "noisy.conll", typos=level)
    figures = gritner.describe(tmp_path / "noisy.conll", gritner.read(parts))
    assert figures["tokens_intact"] == pytest.approx(tokens, abs=1)
    assert figures["entities_intact"] == pytest.approx(entities, abs=1)


@pytest.mark.parametrize(
    ("seen", "spans"),
    [
        ("Ann Lee left New York", [(0, 2, "PER"), (3, 5, "LOC")]),
        ("An n Lcc left Ne w Yo rk", [(0, 3, "PER"), (4, 8, "LOC")]),
        ("AnnLee left NewYork.", [(0, 1, "PER"), (2, 3, "LOC")]),
        ("left New ~ York", [(1, 4, "LOC")]),
        ("", []),
    ],
)
def test_labels_go_through_splits_merges_and_losses(seen, spans):
    words = ["Ann", "Lee", "left", "New", "York"]
    assert carry_spans(words, [Span(0, 2, "PER"), Span(3, 5, "LOC")], seen.split()) == spans


def test_ocr_gets_worse_with_the_level_and_ignores_the_number_of_workers(
    tesseract, labelled, tmp_path, monkeypatch
):
    def corrupted(level, workers):
        monkeypatch.setenv("GRITNER_CACHE", str(tmp_path / "cache"))
        gritner.corrupt(labelled, tmp_path / "noisy.conll", ocr=level, workers=workers)
        for saved in (tmp_path / "cache/ocr-noise").iterdir():
            saved.unlink()
        return gritner.describe(tmp_path / "noisy.conll", labelled)

    light, heavy = corrupted(1, 1), corrupted(4, 1)
    assert light["error_rate"] < 3 < heavy["error_rate"]
    assert light["entities_intact"] > 80
    assert corrupted(4, 2) == heavy


@pytest.mark.parametrize(
    "options", [{}, {"typos": 0.1, "ocr": 1}, {"typos": 2}, {"typos": float("nan")}, {"ocr": 5}]
)
def test_bad_levels(write, options):
    with pytest.raises(GritnerError, match=next(iter(options), "one kind")):
        gritner.corrupt(write("a.txt", "Hello"), **options)
