import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

import gritner
from gritner import GritnerError
from gritner.model import onnx_engine
from gritner.model.classifier import Classifier
from gritner.model.source import find_model

TAGS = ["O", "B-PER", "I-PER"]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
WORDS = ["Margaret", "Wilson", "rebuilt", "the", "bridges", "of", "Bristol", "."]


def make_tokenizer(family, prose):
    if family == "roberta":
        model, splitter = models.BPE(), pre_tokenizers.ByteLevel(add_prefix_space=True)
        trainer = trainers.BpeTrainer(vocab_size=200, special_tokens=SPECIAL)
    elif family == "xlm-roberta":
        model, splitter = models.Unigram(), pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(vocab_size=200, special_tokens=SPECIAL, unk_token="<unk>")
    else:
        model, splitter = models.WordPiece(unk_token="<unk>"), pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(vocab_size=200, special_tokens=SPECIAL)
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    tokenizer.train_from_iterator(prose.splitlines(), trainer)
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


@pytest.mark.parametrize("precision", ["int8", "float32"])
@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta", "electra"])
def test_scores_agree_with_transformers(family, precision, prose, tmp_path, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(onnx_engine, "MAX_INT8_DRIFT", 1 if precision == "int8" else -1)
    tokenizer = make_tokenizer(family, prose)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.1}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=200, id2label=dict(enumerate(TAGS)), pad_token_id=1, **sizes
    )
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    model.save_pretrained(tmp_path / "model")
    tokenizer.save(str(tmp_path / "model" / "tokenizer.json"))

    encoding = tokenizer.encode(WORDS, is_pretokenized=True)
    firsts = [encoding.word_ids.index(word) for word in range(len(WORDS))]
    expected = model(torch.tensor([encoding.ids])).logits[0, firsts].detach().numpy()
    [scores] = Classifier(find_model(tmp_path / "model"), 1).scores([WORDS])
    np.testing.assert_allclose(scores, expected, atol=0.15 if precision == "int8" else 0.01)


def test_a_folder_that_is_no_model(tmp_path):
    with pytest.raises(GritnerError, match=r"no config\.json"):
        gritner.load(tmp_path)


def test_an_encoder_that_is_no_classifier(write):
    with pytest.raises(GritnerError, match="not a token classifier"):
        gritner.load(write("config.json", '{"architectures": ["BertForMaskedLM"]}').parent)


def test_an_unknown_model():
    with pytest.raises(GritnerError, match="no folder named"):
        gritner.load("no/such/model")


def test_no_network_gets_one_message(write, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Bound but not listening, so connections are refused.
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "GRITNER_CACHE": str(tmp_path / "cache"),
            "NO_PROXY": "127.0.0.1",
        }
        command = [sys.executable, "-m", "gritner", "tag", write("a.txt", "Hello")]
        result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 2
    assert "network" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
