import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
from safetensors.numpy import load_file

import gritner
from gritner import Document, GritnerError
from gritner.model import onnx_engine
from gritner.model.source import find_encoder
from gritner.model.windows import WindowCutter
from gritner.noise.typos import with_typos
from gritner.research.context import with_context
from gritner.settings import PARTS
from gritner.training import examples, loop
from gritner.training.corpus import Sentence, TagSet
from gritner.words import Word


@pytest.fixture
def train(invent, tiny_encoder, tmp_path):
    def run(name="model", data=None, **options):
        options = {"encoder": tiny_encoder, "epochs": 2, "repair": False} | options
        return gritner.train(data or invent(150), tmp_path / name, **options)

    return run


def same_weights(one, other):
    ours, theirs = (load_file(folder / "model.safetensors") for folder in (one, other))
    return all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_the_default_recipe_withstands_typos_on_new_names(tiny_model, train, f1, invent, tmp_path):
    train(data=invent(300), epochs=8, without=PARTS)  # The control has the same data and as many epochs.
    clean = invent(150, 2, ["Martha Stone", "Oscar", "Helen Morris"], ["Boston", "Poland", "Madrid"])
    noisy = with_typos(clean, 0.2, random.Random(0))
    assert f1(tiny_model) > 95
    assert f1(tiny_model, noisy) > f1(tmp_path / "model", noisy) + 10


def test_fresh_typos_go_into_the_repaired_text(train, monkeypatch):
    corrupted = []
    monkeypatch.setattr(examples, "add_typos", lambda word, *_: corrupted.append(word) or word)
    monkeypatch.setattr(examples, "UNTOUCHED_SHARE", 0)
    words, tags = ["Hugo", "left", "becuase", "the", "bridge", "was", "closed"], ["B-PER"] + ["O"] * 6
    train(data=Document.from_tokens([words], [tags]), repair=True, typos=1, epochs=3)
    assert "because" in corrupted
    assert "becuase" not in corrupted


def test_the_folder_has_a_card_and_no_leftovers_and_can_be_moved(tiny_model, f1, tmp_path):
    report = json.loads((tiny_model / "gritner.json").read_text())["report"]
    card = (tiny_model / "README.md").read_text()
    assert f"{report['scores']['original']['f1']:.2f}" in card
    assert str(tiny_model.parent) not in card + (tiny_model / "gritner.json").read_text()
    assert not [path for path in tiny_model.iterdir() if path.name.startswith(("training", "."))]
    assert f1(shutil.copytree(tiny_model, tmp_path / "moved")) == f1(tiny_model)


def test_a_threshold_is_fitted_unless_left_out_and_tagging_obeys_it(tiny_model, train, invent, tmp_path):
    def threshold(model):
        return json.loads((model / "gritner.json").read_text())["calibration"]["threshold"]

    train(dev=invent(60, 1), without=["balance"])
    assert threshold(tmp_path / "model") is None
    gritner.write(invent(60, 2), tmp_path / "clean.conll")
    gritner.corrupt(tmp_path / "clean.conll", tmp_path / "noisy.conll", typos=0.6)
    [noisy] = gritner.load(tiny_model).pipe(gritner.read(tmp_path / "noisy.conll"))
    assert min(entity.confidence for entity in noisy.entities) >= threshold(tiny_model)


def test_both_engines_use_the_hints_alike(tiny_model, invent, monkeypatch):
    fast = gritner.load(tiny_model)(invent(20, 3))
    monkeypatch.setattr(onnx_engine, "can_run", lambda _: False)
    exact = gritner.load(tiny_model)(invent(20, 3))
    assert [one.text for one in fast.entities] == [one.text for one in exact.entities]
    assert [one.confidence for one in fast.entities] == pytest.approx(
        [one.confidence for one in exact.entities], abs=0.02
    )


def test_a_seed_gives_one_result_even_through_an_interruption(train, tiny_kb, tmp_path, monkeypatch, caplog):
    options = {"repair": True, "kb": tiny_kb, "without": ["adaptation"]}
    train("whole", **options)
    train("other", seed=1, **options)
    learn, steps = loop.Loop._learn, count()

    def interrupted(*arguments):
        if next(steps) == 7:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(loop.Loop, "_learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("resumed", **options)
    gritner.load(tmp_path / "resumed")
    assert "has not finished" in caplog.text
    with pytest.raises(GritnerError, match="other data or options"):
        train("resumed", seed=1, **options)
    train("resumed", **options)
    assert same_weights(tmp_path / "whole", tmp_path / "resumed")
    assert not same_weights(tmp_path / "whole", tmp_path / "other")


def test_a_killed_run_leaves_a_model_and_goes_on(start, wait_until, run, invent, tiny_encoder, tmp_path, f1):
    gritner.write(invent(200), data := tmp_path / "train.conll")
    command = ["train", data, "-o", tmp_path / "model", "--encoder", tiny_encoder, "--no-repair"]
    command += ["--epochs", 10, "--checkpoints", 20]
    process = start(*command)
    wait_until((tmp_path / "model" / "training-state.safetensors").exists, process)
    process.kill()
    process.wait()
    assert gritner.load(tmp_path / "model")("Hugo left Paris").text == "Hugo left Paris"
    outcome = run(*command)
    assert outcome.status == 0
    assert "Resuming" in outcome.err
    assert f1(tmp_path / "model") > 90


def test_the_schedule_follows_the_clock(train, monkeypatch):
    steps, rates, learn = [0], [], loop.Loop._learn

    def one_second(self, *arguments):
        steps[0] += 1
        loss = learn(self, *arguments)
        rates.append(self._optimizer.param_groups[0]["lr"])
        return loss

    monkeypatch.setattr(loop.Loop, "_learn", one_second)
    monkeypatch.setattr(loop.Loop, "seconds", property(lambda _: steps[0]))
    train(minutes=1, epochs=1000)
    assert 45 <= steps[0] <= 60
    assert rates[0] < max(rates) / 10 > rates[-1]


def test_the_best_checkpoint_is_the_one_kept(train, invent, monkeypatch, tmp_path):
    scores = iter([50, 90, 70, 60])

    def scripted(_, dev):
        if (score := next(scores)) == 70:
            shutil.copytree(tmp_path / "model", tmp_path / "best")
        return score

    monkeypatch.setattr(loop.Loop, "_dev_f1", scripted)
    train(dev=invent(20, 1))
    assert same_weights(tmp_path / "model", tmp_path / "best")


def test_bfloat16_learns_too(train, f1, monkeypatch, tmp_path):
    monkeypatch.setattr(loop, "has_fast_bfloat16", lambda _: True)
    train(epochs=20)
    assert f1(tmp_path / "model") > 90


def test_two_processes_share_the_work(invent, tiny_encoder, tmp_path, f1):
    gritner.write(invent(300), data := tmp_path / "train.conll")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = ["-m", "gritner", "train", data, "-o", tmp_path / "model", "--encoder", tiny_encoder]
    result = subprocess.run(
        [*launch, f"--master-port={port}", *command, "--no-repair", "--epochs=20"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("in 2 processes") == 1
    assert json.loads((tmp_path / "model" / "gritner.json").read_text())["report"]["epochs"] < 21
    assert f1(tmp_path / "model") > 90


@pytest.mark.parametrize(
    ("retriever", "views", "context"),
    [("self", "l2", "sent"), ("bm25", "kl", "para"), ("dense", "full", "sent-link")],
)
def test_the_papers_views_are_scored_both_ways(train, invent, tiny_kb, tmp_path, retriever, views, context):
    kb = None if retriever == "self" else tiny_kb
    report = train(
        data=invent(40),
        dev=invent(10, 1),
        retriever=retriever,
        views=views,
        context=context,
        kb=kb,
        epochs=30,
    )
    assert set(report["scores"]) == {"original", "retrieval"}
    with_context, without = (
        gritner.load(tmp_path / "model", kb=kb, retrieve=on)(invent(10, 2)) for on in (True, False)
    )
    assert with_context.entities != without.entities


def test_gold_context_is_read_in_step(train, invent, tmp_path, f1):
    gritner.write(invent(150), gold := tmp_path / "gold.conll")
    train(retriever="gold", gold=gold, views="full", epochs=10)
    assert f1(tmp_path / "model", invent(150), gold=gold) > 80
    with pytest.raises(GritnerError, match="fewer sentences"):
        f1(tmp_path / "model", invent(151), gold=gold)


def test_context_is_shortened_and_the_sentence_never(tiny_encoder):
    cutter = WindowCutter(find_encoder(tiny_encoder))
    [window] = cutter.cut([["the"] * 40])
    longer = with_context(window, "bridge " * 500, 512, cutter)
    assert (longer.ids[:42], longer.starts, len(longer.ids)) == (window.ids, window.starts, 64)
    assert len(with_context(window, "bridge " * 500, 5, cutter).ids) == 42 + 5 + 1


def test_labels_follow_words_that_repair_divides_or_joins():
    document = Document.from_tokens([["NewYork", "Lon", "don"]])
    sentence = Sentence(document, document.sentences[0], ["B-LOC", "B-LOC", "I-LOC"])
    words = [Word(0, 3, "New"), Word(3, 7, "York"), Word(8, 15, "London")]
    assert TagSet(["LOC"]).word_targets(sentence, words).argmax(axis=1).tolist() == [1, 2, 1]


def test_a_mark_that_was_stuck_to_a_name_is_outside_it():
    document = Document.from_tokens([["“New.", "York,", "-", "(Bonn)"]])
    sentence = Sentence(document, document.sentences[0], ["B-LOC", "I-LOC", "I-LOC", "B-LOC"])
    words = [Word(*match.span(), match[0]) for match in re.finditer(r"\w+|\S", document.text)]
    assert TagSet(["LOC"]).word_targets(sentence, words).argmax(axis=1).tolist() == [
        0,
        1,
        2,
        2,
        2,
        2,
        0,
        1,
        0,
    ]


def test_a_sentence_longer_than_the_encoder_is_learnt_whole(train, invent, tmp_path, f1):
    document = invent(150)
    document.sentences = [[token for tokens in document.sentences for token in tokens]]
    train(data=document, epochs=30)
    assert f1(tmp_path / "model", document) > 90


def test_the_data_check_names_what_it_finds(train, invent, caplog):
    dev = invent(20)
    dev.entities[0] = dev.entity(dev.entities[0].start, dev.entities[0].end, "SHIP")
    train(dev=dev, epochs=0.1)
    assert "only the dev data has will count as missed: SHIP" in caplog.text
    assert "20 of 20 dev sentences are also in the training data" in caplog.text


def test_stray_inside_tags_are_reported(train, write, caplog):
    train(data=write("a.conll", "Ann\tB-PER\nLee\tI-LOC\nleft\tO\n\nHugo\tB-PER\n"), epochs=1)
    assert "open with I" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": Document("")}, "no sentences"),
        ({"data": Document("Nobody is named here.")}, "no entities"),
        ({"dev": Document("Nor here.")}, "none of the training data's types"),
        ({"minutes": 0}, "^minutes must be more than 0"),
        ({"views": "kl"}, "go with retriever"),
        ({"retriever": "bm25"}, "needs a knowledge base"),
        ({"retriever": "gold"}, "noise, as gold"),
        ({"freeze": 2}, "has 2 layers"),
        ({"without": ["luck"]}, "^without cannot be"),
        ({"repair": True, "language": "xx"}, "no lexicon"),
    ],
)
def test_mistakes_are_explained_and_leave_nothing(train, tmp_path, options, message):
    with pytest.raises(GritnerError, match=message):
        train(**options)
    assert not list(tmp_path.iterdir())


def test_divergence_is_explained(train):
    with pytest.raises(GritnerError, match=" learning_rate below"):
        train(learning_rate=1e30)


def test_nothing_that_exists_is_replaced(train, write, tiny_model):
    notes = write("model/notes.txt", "mine")
    with pytest.raises(GritnerError, match="already exists"):
        train()
    with pytest.raises(GritnerError, match="already here"):
        train(tiny_model)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("fast", [False, True])
def test_harden_needs_no_labels(run, write, invent, tiny_model, tiny_encoder, tmp_path, f1, fast):
    texts = [write(f"{seed}.txt", invent(150, seed).text) for seed in (4, 5)]
    small = ["--fast", "--encoder", tiny_encoder] if fast else []
    outcome = run("harden", tiny_model, "--text", *texts, "-o", tmp_path / "hard", "--epochs", 15, *small)
    assert outcome.status == 0, outcome.err
    assert f1(tmp_path / "hard") > 90
    assert len(json.loads((tmp_path / "hard" / "gritner.json").read_text())["report"]["history"]) == 1
    assert "model-labelled" in (tmp_path / "hard" / "README.md").read_text()
