import json
import random
import shutil
from pathlib import Path

import pytest

import gritner
from gritner import Document, GritnerError, indexing
from gritner.document import Page
from gritner.knowledge.lexicon import Lexicon
from gritner.noise.typos import with_typos


def test_repair_learns_the_users_names(write, tmp_path, tagger):
    gritner.index([], tmp_path / "kb", names=f"PER={write('names.txt', 'Ottoline Thrumbleton')}")
    shutil.move(tmp_path / "kb", tmp_path / "moved")
    text = "Yesterday we met Ottolien Thrumbleotn in Lodnon."
    assert tagger(text).entities[0].normalized != "Ottoline Thrumbleton"
    assert [one.normalized for one in gritner.load(kb=tmp_path / "moved")(text).entities] == [
        "Ottoline Thrumbleton",
        "London",
    ]


def test_repair_learns_the_users_word_pairs(write, tmp_path, run):
    run("index", write("clean.txt", "We sell the famous blue flange here.\n" * 300), "-o", tmp_path / "kb")
    noisy = write("noisy.txt", "Thye want the famuos blue flane.")
    assert run("repair", noisy, "--kb", tmp_path / "kb").out == "They want the famous blue flange.\n"
    assert "flange" not in run("repair", noisy).out


def test_adapting_learns_a_collections_names_and_noise_without_clean_text(write, tmp_path, run, prose):
    rng, text = random.Random(0), f"{prose} Later we asked Mr. Quillfeather about it."
    files = [write(f"{n}.txt", with_typos(Document(text), 0.1, rng).text) for n in range(20)]
    assert run("index", "-o", tmp_path / "kb", "--adapt", *files).status == 0
    assert json.loads((tmp_path / "kb/gritner.json").read_text())["sentences"] == 0
    assert json.loads((tmp_path / "kb/lexicon/noise.json").read_text())["rates"]["uniform"] == pytest.approx(
        0.09, abs=0.03
    )
    noisy = write("new.txt", "We askd Mr. QuilKfeather abot it.")
    assert "Quillfeather" in run("repair", noisy, "--kb", tmp_path / "kb").out


def test_an_interrupted_build_leaves_the_earlier_one(write, tmp_path, monkeypatch):
    gritner.index(write("a.txt", "The first text."), tmp_path / "kb")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(indexing, "_write_indexes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        gritner.index(write("b.txt", "The second text."), tmp_path / "kb")
    assert [hit.text for hit in gritner.search(tmp_path / "kb", "text")] == ["The first text."]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "b.txt", "kb"]


def test_a_folder_of_other_things_is_never_replaced(write, tmp_path):
    path = write("texts/a.txt", "Hello there.")
    with pytest.raises(GritnerError, match="not replaced"):
        gritner.index(path, path.parent)
    write("texts/gritner.json", '{"kind": "knowledge base", "format": 1}')
    with pytest.raises(GritnerError, match=r"also holds a\.txt"):
        gritner.index(path, path.parent)
    path = path.rename(path.with_name("passages.jsonl"))
    with pytest.raises(GritnerError, match="holds the input"):
        gritner.index(path, path.parent)
    assert path.exists()


def test_a_knowledge_base_of_format_1_opens_whole(tmp_path, run, write):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "kb-1.zip", tmp_path / "kb")
    sentence = "A museum in Paris owns the earliest known painting of it."
    for options in ({}, {"whole_words": True}, {"retriever": "dense"}):
        [hit] = gritner.search(tmp_path / "kb", sentence, k=1, **options)
        assert hit.context("sent") == f"[Bridge] {sentence}"
    noisy = write("a.txt", "The counicl of Bristl agred with Ottolien Thrumbleotn.")
    assert (
        run("repair", noisy, "--kb", tmp_path / "kb").out
        == "The council of Bristol agreed with Ottoline Thrumbleton.\n"
    )


@pytest.mark.parametrize("part", ["gritner.json", "passages.jsonl", "bm25/meta.json", "lexicon/spelling.npy"])
def test_a_damaged_folder_gets_a_message(write, tmp_path, part):
    gritner.index(write("a.txt", "The first text."), tmp_path / "kb")
    write(f"kb/{part}", "{")
    with pytest.raises(GritnerError, match="again"):
        gritner.search(tmp_path / "kb", "text")
        gritner.load(kb=tmp_path / "kb")


def test_adapting_keeps_no_word_that_was_seen_once(write, tmp_path, prose):
    text = f"{prose} Ask Qwixbolt Zarnhovey. Then Qwixbolt left. The password is xkqzvbrtl."
    gritner.index([], tmp_path / "kb", adapt=write("a.txt", text))
    words = set(Lexicon(tmp_path / "kb" / "lexicon").word_model().words)
    assert words & {"qwixbolt", "zarnhovey", "xkqzvbrtl"} == {"qwixbolt"}


def test_a_hit_says_where_it_came_from(write, tmp_path, run):
    table = write("a.csv", f"author,text,notes\nAnn,The mill burnt.,\nHugo,The bridge fell.,{'x' * 2000}\n")
    pages = Document("The tower leans.\nThe canal froze.", "b.pdf", pages=[Page(3, 0), Page(4, 17)])
    gritner.write(pages, scanned := tmp_path / "b.jsonl")
    gritner.index([table], tmp_path / "table", column="text")
    gritner.index([scanned, plain := write("c.txt", "The well dried.")], tmp_path / "kb")
    hit = json.loads(run("search", tmp_path / "table", "bridge", "-k", 1).out)
    assert (hit["file"], hit["fields"]["author"], hit["fields"]["source_row"]) == (str(table), "Hugo", 3)
    assert "notes" not in hit["fields"]
    [[canal], [well]] = gritner.search(tmp_path / "kb", ["canal froze", "well dried"], k=1)
    assert (canal.origin["page"], well.origin) == (4, {"file": str(plain)})
