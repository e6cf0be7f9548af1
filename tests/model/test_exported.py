import json
import shutil
import warnings

import numpy as np
import pytest

import gritner
from gritner import GritnerError
from gritner.model.encoder import Encoder
from gritner.model.exported_engine import ExportedEngine
from gritner.model.source import find_model

SENTENCES = [["Hugo", "left", "Paris"], ["Ada", "left", "Lisbon", "today"], ["the", "council"] * 20]


@pytest.fixture(scope="module")
def original(tiny_encoder, tmp_path_factory):
    """An untrained ModernBERT classifier, with its export beside its weights."""
    import torch
    import transformers

    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("exported") / "model")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    special = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.ModernBertConfig(
        vocab_size=len((folder / "vocab.txt").read_text().splitlines()),
        id2label=dict(enumerate(["O", "B-PER", "I-PER"])),
        attn_implementation="eager",
        initializer_range=0.3,
        **sizes,
        **special,
    )
    torch.manual_seed(0)
    (model := transformers.ModernBertForTokenClassification(config).eval()).save_pretrained(folder)
    inputs = {"input_ids": torch.ones(2, 8, dtype=int), "attention_mask": torch.ones(2, 8, dtype=int).tril(5)}
    (folder / "onnx").mkdir()
    with warnings.catch_warnings(action="ignore"):
        axes = {name: {0: "batch", 1: "length"} for name in inputs}
        path = folder / "onnx" / "model.onnx"
        torch.onnx.export(
            model, (), path, kwargs=inputs, input_names=[*inputs], dynamic_axes=axes, dynamo=False
        )
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def test_an_export_alone_scores_as_transformers_does(folder, tmp_path):
    plain = shutil.copytree(folder, tmp_path / "plain", ignore=shutil.ignore_patterns("onnx"))
    (folder / "model.safetensors").unlink()
    exported = Encoder(find_model(folder), 1)
    assert isinstance(exported.engine, ExportedEngine)
    scores = exported.outputs(SENTENCES)
    assert np.allclose(scores, Encoder(find_model(plain), 1).outputs(SENTENCES), atol=1e-3)
    assert np.allclose(scores[:3], exported.outputs(SENTENCES[:1]), atol=1e-5)


def test_an_export_that_rounds_by_the_batch_gets_one_window_at_a_time(folder):
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(folder / "onnx" / "model.onnx", folder / "model.onnx")
    encoder, alike = Encoder(find_model(folder), 1), [SENTENCES[0], ["Ottoline", "Bristol", "Germany"]]
    assert (encoder.outputs(alike)[:3] == encoder.outputs(alike[:1])).all()


def test_an_export_that_does_not_fit_is_refused(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"id2label": {"0": "O", "1": "B-PER"}}))
    with pytest.raises(GritnerError, match="scores 3 tags"):
        gritner.load(folder)
    (folder / "onnx" / "model.onnx").write_text("not a graph")
    with pytest.raises(GritnerError, match="does not run as a token classifier"):
        gritner.load(folder)
