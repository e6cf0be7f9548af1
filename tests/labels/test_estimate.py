"""The score on checked sentences that were held back."""

import json
from dataclasses import replace

import numpy as np
import pytest

import gritner
from gritner import Document
from gritner.formats.notes import Notes
from gritner.metrics.bootstrap import cautious_interval
from gritner.training import fitting
from gritner.training.corpus import sentences_in


def tasks(document, picked_by):
    return [
        Document.from_tokens([one.words], [one.tags], meta={"picked_by": picked_by})
        for one in sentences_in([document], Notes())
    ]


@pytest.fixture
def planned(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "fit", lambda run, *_: run)
    return lambda train, clean, **options: gritner.train(
        train, tmp_path / "model", clean=clean, encoder=tiny_encoder, repair=False, **options
    )


def test_only_random_draws_are_held_back_and_no_copy_of_them_stays(planned, invent):
    drawn, picked = tasks(invent(12), "sample"), tasks(invent(60, 1), "usefulness")
    run = planned([invent(40), invent(40), invent(60, 1)], drawn + picked)
    held = {one.sentence.text for one in run.held}
    assert held == {one.text for one in drawn}
    assert held.isdisjoint(one.text for one in run.train)
    assert len(run.train) == 140 - 2 * 12
    assert len(planned(invent(60), tasks(invent(30), "sample")).held) == 10
    assert planned(invent(60), tasks(invent(30), "sample"), estimate=False).held == []


def test_picked_sentences_give_no_estimate(planned, invent, caplog):
    assert planned(invent(60), tasks(invent(30), "audit")).held == []
    assert "Too few of the checked sentences were drawn at random" in caplog.text


def test_the_estimate_is_the_models_score_on_those_sentences(invent, tiny_encoder, tmp_path):
    """They alone call places PORT, so a model that had learnt from them would find some."""
    true, cheap, model = invent(45, 1), invent(45, 1), tmp_path / "model"
    cheap.entities = [one for one in cheap.entities if one.label == "LOC"]
    drawn = tasks(true, "sample")[:15]
    for one in drawn:
        one.entities = [replace(own, label=own.label.replace("LOC", "PORT")) for own in one.entities]
    clean = drawn + tasks(true, "audit")[15:]
    report = gritner.train(
        [cheap, invent(100)], model, clean=clean, encoder=tiny_encoder, repair=False, epochs=20
    )

    estimate = json.loads((model / "gritner.json").read_text())["estimate"]
    scores = gritner.score(drawn, gritner.load(model).pipe(drawn))
    assert estimate == report["estimate"]
    assert estimate["low"] < estimate["f1"] == round(scores["f1"], 2) < estimate["high"]
    assert (estimate["sentences"], estimate["entities"]) == (15, scores["gold"])
    assert estimate["types"]["PORT"]["f1"] == estimate["given"]["f1"] == 0 < estimate["types"]["PER"]["f1"]
    assert "Given labels" in (model / "README.md").read_text()


def test_a_few_right_names_do_not_make_a_model_certain():
    assert cautious_interval(np.ones((10, 3), int)) == pytest.approx((83.9, 100), abs=0.1)


def test_the_interval_holds_the_true_f1():
    rng, holding = np.random.default_rng(0), 0
    for _ in range(100):
        gold = rng.poisson(1.5, 30)
        correct = rng.binomial(gold, 0.9)
        low, high = cautious_interval(np.stack([gold, correct + rng.poisson(0.15, 30), correct], axis=1))
        holding += low <= 90 <= high
    assert holding >= 93


def test_text_with_no_labels_and_a_checked_sample_is_enough(invent, tiny_encoder, tmp_path):
    raw, clean = replace(invent(60), entities=[]), invent(45)
    report = gritner.train(raw, tmp_path / "m", clean=clean, encoder=tiny_encoder, repair=False, epochs=25)
    assert report["estimate"]["given"] is None
    assert report["estimate"]["f1"] > 60
