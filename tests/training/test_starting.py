"""Differences of low rank, starting from a tagger, and data in several languages."""

import json
import random
import shutil

import numpy as np
import pytest

import gritner
from gritner import Document, GritnerError
from gritner.formats.notes import Notes
from gritner.model import onnx_engine, source
from gritner.model.difference import changed, combined
from gritner.noise.typos import with_typos
from gritner.settings import LanguageSettings
from gritner.training.corpus import sentences_in
from gritner.training.languages import run_language

GERMAN = "Der Gemeinderat hat gestern beschlossen , die alte Brücke über den Fluss nicht zu erneuern ."


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    """The name under which a stand-in for the hub has the tiny encoder. It records what is asked for."""
    snapshot, asked = shutil.copytree(tiny_encoder, tmp_path / "snapshots" / "abc123"), []
    monkeypatch.setattr(source, "fetched", lambda name: asked.append(name) or snapshot)
    return "someone/encoder", asked


def test_two_differences_combine_into_one_that_does_both():
    rng = np.random.default_rng(0)
    weight = rng.normal(size=(5, 3))
    first, second = (
        {
            "a.up": rng.normal(size=(5, rank)),
            "a.down": rng.normal(size=(rank, 3)),
            "a.bias": rng.normal(size=5),
        }
        for rank in (1, 2)
    )
    in_turn = changed("a.weight", lambda: changed("a.weight", lambda: weight, first), second)
    assert changed("a.weight", lambda: weight, combined(first, second)) == pytest.approx(in_turn)
    assert changed("a.bias", None, combined(first, second)) is second["a.bias"]
    assert changed("b.weight", lambda: weight, first) is weight


def test_a_difference_names_its_encoders_revision_and_can_be_built_on(hub, invent, f1, tmp_path, monkeypatch):
    name, asked = hub
    options = {"repair": False, "rank": 4, "freeze": 0, "learning_rate": 0.003, "typos": 0}
    gritner.train(invent(300), tmp_path / "first", encoder=name, epochs=10, **options)
    files = {path.name for path in (tmp_path / "first").iterdir()}
    assert files == {"README.md", "config.json", "difference.safetensors", "gritner.json"}
    assert f1(tmp_path / "first") > 90
    assert asked[-1] == f"{name}@abc123"

    gritner.train(invent(30), tmp_path / "second", encoder=tmp_path / "first", epochs=0.1, **options)
    gritner.train(invent(30), tmp_path / "whole", encoder=tmp_path / "first", epochs=0.1, repair=False)
    shutil.rmtree(tmp_path / "first")
    assert f1(tmp_path / "second") > 85  # Thirty sentences could not have taught it that.
    assert f1(tmp_path / "whole") > 85
    fast = gritner.load(tmp_path / "second")(invent(20, 3))
    monkeypatch.setattr(onnx_engine, "can_run", lambda _: False)
    exact = gritner.load(tmp_path / "second")(invent(20, 3))
    assert [one.confidence for one in fast.entities] == pytest.approx(
        [one.confidence for one in exact.entities], abs=0.03
    )

    (tmp_path / "second" / "difference.safetensors").write_bytes(b"cut short")
    with pytest.raises(GritnerError, match="damaged"):
        gritner.load(tmp_path / "second")
    (tmp_path / "second" / "difference.safetensors").unlink()
    with pytest.raises(GritnerError, match=r"difference\.safetensors is missing"):
        gritner.load(tmp_path / "second")


def test_a_difference_from_a_folder_that_may_change_is_refused(tiny_encoder, invent, tmp_path):
    with pytest.raises(GritnerError, match="stays the same"):
        gritner.train(invent(30), tmp_path / "model", encoder=tiny_encoder, rank=4)


def test_a_tagger_keeps_its_types_beside_new_ones_only_if_asked(tiny_model, tiny_encoder, invent, tmp_path):
    data = invent(200)
    data.entities = [data.entity(one.start, one.end, "TOWN") for one in data.entities if one.label == "LOC"]
    options = {"epochs": 6, "typos": 0, "without": ["adaptation"]}
    gritner.train(data, tmp_path / "both", encoder=tiny_model, keep_types=True, **options)
    found = gritner.load(tmp_path / "both")("Peter Johnson left Lisbon 7 .").entities
    assert [(one.text, one.label) for one in found] == [("Peter Johnson", "PER"), ("Lisbon", "TOWN")]
    assert "model-labelled" in (tmp_path / "both" / "README.md").read_text()
    gritner.train(data, tmp_path / "new", encoder=tiny_model, **options | {"epochs": 0.1})
    assert source.find_model(tmp_path / "new").tags == ["O", "B-TOWN", "I-TOWN"]
    with pytest.raises(GritnerError, match="no types to keep"):
        gritner.train(data, tmp_path / "none", encoder=tiny_encoder, keep_types=True)


def test_the_language_of_a_run_is_the_datas_unless_that_has_several(prose):
    def language(*documents, **settings):
        return run_language(LanguageSettings(**settings), None, sentences_in(documents, Notes()))

    english, german = Document(prose), Document.from_tokens([GERMAN.split()] * 30)
    assert language(english) == language(with_typos(english, 0.3, random.Random(0))) == "en"
    assert language(german) == "de"
    assert language(english, german) is None
    assert language(english, german, language="fr") == "fr"


def test_a_model_of_mixed_data_repairs_each_text_in_its_own_language(tiny_encoder, invent, tmp_path):
    german = Document.from_tokens([GERMAN.split()] * 30)
    gritner.train([invent(60), german], tmp_path / "model", encoder=tiny_encoder, epochs=1, typos=0)
    assert "language" not in json.loads((tmp_path / "model" / "gritner.json").read_text())
    texts = ["The coucnil agreed to rebuild the bridge.", GERMAN.replace("beschlossen", "beschlosesn")]
    tagged = list(gritner.load(tmp_path / "model").pipe(texts))
    assert [(one.language, one.repairs[0].text) for one in tagged] == [
        ("en", "council"),
        ("de", "beschlossen"),
    ]
