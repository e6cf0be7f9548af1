"""A GLiNER model behind repair. The model is a tiny one, trained here through that library."""

import json

import pytest

import gritner
from gritner import GritnerError
from gritner.formats.notes import Notes
from gritner.training.corpus import sentences_in

TYPES = {"PER": "teacher", "LOC": "the council"}  # Any words that the tiny encoder knows.


@pytest.fixture(scope="module")
def model(tmp_path_factory, tiny_encoder, invent):
    gliner = pytest.importorskip("gliner")
    import torch

    torch.manual_seed(0)
    config = gliner.GLiNERConfig(
        model_name=str(tiny_encoder), hidden_size=32, max_width=3, max_len=40, dropout=0
    )
    network = gliner.GLiNER.from_config(config)
    examples = [
        {
            "tokenized_text": one.words,
            "ner": [[start, end - 1, TYPES[label]] for start, end, label in one.spans],
            "ner_labels": list(TYPES.values()),
        }
        for one in sentences_in([invent(160)], Notes())
    ]
    collate = network.data_collator_class(network.config, network.data_processor, prepare_labels=True)
    optimizer = torch.optim.AdamW(network.parameters(), 5e-3)
    for first in [*range(0, len(examples), 16)] * 12:
        network(**collate(examples[first : first + 16])).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    network.save_pretrained(folder := tmp_path_factory.mktemp("gliner"))
    return folder


def test_it_finds_the_named_types_in_repaired_text(run, model, write):
    text = write("a.txt", "Margaret Wilson agreed to rebuild the bridge in Germny.")
    outcome = run("tag", text, "--model", model, "--types", "teacher,the council")
    assert [
        (one["text"], one["label"], one["normalized"]) for one in json.loads(outcome.out)["entities"]
    ] == [
        ("Margaret Wilson", "teacher", "Margaret Wilson"),
        ("Germny", "the_council", "Germany"),
    ]


def test_a_sentence_over_its_limit_is_read_to_the_end(model):
    document = gritner.Document.from_tokens([["Hugo", "left", "Paris"] * 30])
    tagger = gritner.load(model, types=list(TYPES.values()), repair=False)
    entities = tagger(document).entities
    assert {one.text.split()[0] for one in entities} <= {"Hugo", "Paris"}
    assert len(entities) >= 30
    assert entities[-1].end == len(document.text)
    assert tagger(" ").entities == []


def test_a_damaged_model_gets_a_message(model, write):
    write("damaged/model.safetensors", "")
    folder = write("damaged/gliner_config.json", (model / "gliner_config.json").read_text()).parent
    with pytest.raises(GritnerError, match="cannot open this model"):
        gritner.load(folder, types="ship")


def test_types_and_a_gliner_model_need_each_other(tiny_encoder, write):
    with pytest.raises(GritnerError, match="no GLiNER model"):
        gritner.load(tiny_encoder, types="ship")
    with pytest.raises(GritnerError, match="needs types"):
        gritner.load(write("other/gliner_config.json", "{}").parent)
