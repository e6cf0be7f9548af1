import json
import shutil
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file

import gritner
from gritner import GritnerError
from gritner.model.source import find_model
from gritner.model.subwords import Subwords

TEXT = "Hugo left Paris"


@pytest.fixture
def model(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "model-1.zip", tmp_path / "model")
    return tmp_path / "model"


def test_stray_weights_are_not_read(model):
    expected = gritner.load(model)(TEXT).entities
    zeros = {name: 0 * one for name, one in load_file(model / "model.safetensors").items()}
    for name in ("model_old", "model (1)", "model-00001-of-00001"):
        save_file(zeros, model / f"{name}.safetensors")
    assert find_model(model).weight_files() == [model / "model.safetensors"]
    assert gritner.load(model)(TEXT).entities == expected != []


def test_shards_are_those_that_the_index_names(model):
    (model / "model.safetensors").rename(model / "part.safetensors")
    (model / "model.safetensors.index.json").write_text('{"weight_map": {"a": "part.safetensors"}}')
    assert find_model(model).weight_files() == [model / "part.safetensors"]
    (model / "part.safetensors").unlink()
    with pytest.raises(GritnerError, match="no weights"):
        find_model(model)


@pytest.mark.parametrize("pattern", ["LABEL_{}", "{}"])
def test_tags_that_mean_nothing_are_refused(model, pattern):
    config = json.loads((model / "config.json").read_text())
    config["id2label"] = {index: pattern.format(index) for index in config["id2label"]}
    (model / "config.json").write_text(json.dumps(config))
    with pytest.raises(GritnerError, match="id2label"):
        gritner.load(model)


@pytest.mark.parametrize("missing", ["model.safetensors", "vocab.txt", "tokenizer_config.json"])
def test_a_half_filled_hub_cache_is_filled_by_the_next_run(model, tmp_path, monkeypatch, missing):
    monkeypatch.setenv("GRITNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository = tmp_path / "hub" / "models--some--tagger"
    snapshot = shutil.copytree(model, repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    for _ in range(2):  # Before the model was ever whole, and after it has lost a file.
        (snapshot / missing).unlink()
        with pytest.raises(GritnerError, match="not whole on this machine"):
            find_model("some/tagger")
        shutil.copy(model / missing, snapshot)
        assert find_model("some/tagger").folder == snapshot


def test_sentencepiece_gives_the_default_model_the_subtokens_that_its_tokenizer_would(prose):
    from tokenizers import Tokenizer

    source = find_model(None)
    ours, theirs = Subwords(source), Tokenizer.from_file(str(source.whole_folder / "tokenizer.json"))
    words = [*prose.split(), "Straße", "ſein", "l'eau", "Привет", "東京", "🎉", "\U00013000", "e\u0301"]
    for word, subtokens in ours.of(words).items():
        assert [*ours.opening, *subtokens, *ours.closing] == theirs.encode(word).ids
    assert not {*ours.of(["</s>"])["</s>"]} & {*ours.closing}
