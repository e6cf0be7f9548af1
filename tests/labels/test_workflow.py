"""From wrong labels to a model: sample, audit, correct, merge and train."""

import json
from functools import partial

import numpy as np
import pytest

import gritner
from gritner import Document, GritnerError
from gritner.formats.notes import Notes
from gritner.labels.judges import joined
from gritner.labels.probes import ProbeData, Probes, standardised
from gritner.labels.surroundings import with_surroundings
from gritner.labels.tokens import Tokens, token_outputs
from gritner.model.manifest import ModelManifest
from gritner.repairing.opening import open_repairer
from gritner.research.study import f1_scores
from gritner.settings import RepairSettings
from gritner.training import fitting, loop
from gritner.training.corpus import Sentence, TagSet, sentences_in

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"  # Judging an unseen name takes some knowledge.
WRONG = [
    ("Hugo left Paris", "B-PER O O", ("missed", 2, 3, "O", "LOC")),
    ("Hugo left Lisbon", "B-LOC O B-LOC", ("wrong type", 0, 1, "LOC", "PER")),
    ("Ada Byron left Sweden", "B-PER O O B-LOC", ("wrong boundary", 0, 2, "PER", "PER")),
    (
        "the council of Paris asked Hugo for a path",
        "O B-LOC O B-LOC O B-PER O O O",
        ("spurious", 1, 2, "LOC", "O"),
    ),
]


@pytest.fixture
def planted(invent, tmp_path):
    wrong = Document.from_tokens(*([row[side].split() for row in WRONG] for side in (0, 1)))
    gritner.write([wrong, invent(200)], tmp_path / "planted.conll")
    return tmp_path / "planted.conll"


@pytest.fixture
def missed(invent, tmp_path):
    """Most people are not labelled."""
    document = invent(300)
    gritner.write(document, tmp_path / "true.conll")
    document.entities = [one for at, one in enumerate(document.entities) if one.label == "LOC" or at % 3 == 0]
    gritner.write(document, tmp_path / "missed.conll")
    return tmp_path / "missed.conll"


@pytest.mark.parametrize("judge", ["--model", "--encoder"])
def test_audit_ranks_each_kind_of_error_first(run, planted, tiny_model, judge):
    outcome = run("audit", planted, judge, tiny_model if judge == "--model" else PRETRAINED)
    found = [json.loads(line) for line in outcome.out.splitlines()]
    assert [one["score"] for one in found] == sorted((one["score"] for one in found), reverse=True)
    worst = sorted(found[:4], key=lambda one: one["sentence"])
    keys = ("kind", "start", "end", "given", "suggested")
    assert [tuple(one[key] for key in keys) for one in worst] == [row[2] for row in WRONG]


def test_audit_keeps_markup_as_text_and_its_input_whole(write, tiny_model, tmp_path):
    data = write("a.conll", "Hugo\tB-LOC\nleft\tO\n<script>\tB-PER\n")
    gritner.audit(data, tmp_path / "a.html", model=tiny_model)
    assert "&lt;script&gt;" in (tmp_path / "a.html").read_text()
    assert "<script>" not in (tmp_path / "a.html").read_text()
    with pytest.raises(GritnerError, match="also an input"):
        gritner.audit(data, data, model=tiny_model, to="jsonl")
    with pytest.raises(GritnerError, match="types"):
        gritner.audit(write("b.conll", "Hugo\tB-CAT\n"), model=tiny_model)


def test_corrections_come_back_from_label_studio(planted, tiny_model, tmp_path, caplog):
    gritner.audit(planted, path := tmp_path / "tasks.json", model=tiny_model, limit=4)
    tasks = json.loads(path.read_text())
    task = next(one for one in tasks if one["data"]["text"] == "Hugo left Paris")
    assert "Paris: missed" in task["data"]["suggestion"]
    paris = {"value": {"start": 10, "end": 15, "text": "Paris", "labels": ["LOC"]}}
    task["annotations"] = [{"result": [*task["predictions"][0]["result"], paris]}]
    path.write_text(json.dumps(tasks))

    gritner.merge(planted, path, merged := tmp_path / "merged.conll")
    assert merged.read_text() == planted.read_text().replace("Paris\tO", "Paris\tB-LOC")
    assert "nobody has submitted their task: 3" in caplog.text
    assert [
        one["score"] for one in gritner.audit(planted, model=tiny_model, clean=path) if not one["sentence"]
    ] == [1]
    with pytest.raises(GritnerError, match="drawn at random"):
        gritner.noise_matrix(planted, path)
    with pytest.raises(GritnerError, match="also an input"):
        gritner.merge(planted, path, path)


@pytest.mark.parametrize("name", ["sample.conll", "sample.jsonl"])
def test_a_sample_is_seeded_and_pairs_with_its_source(missed, tmp_path, name):
    texts = []
    for seed in (0, 0, 1):
        gritner.sample(missed, tmp_path / name, n=25, seed=seed)
        texts.append("\n".join(one.text for one in gritner.read(tmp_path / name)))
    assert texts[0] == texts[1] != texts[2]
    assert len(texts[0].splitlines()) == 25
    assert gritner.noise_matrix(missed, tmp_path / name)["matrix"] == np.eye(3).tolist()


@pytest.mark.parametrize("how", ["part", "separate", "noise layer", "no clean labels"])
def test_training_gets_through_missed_names(missed, invent, tiny_encoder, tmp_path, f1, how, caplog):
    caplog.set_level("INFO", "gritner")
    gritner.sample(tmp_path / "true.conll", sample := tmp_path / "sample.conll", n=60)
    options = {
        "part": {"clean": sample},
        "separate": {"clean": invent(60, 7)},
        "noise layer": {"clean": sample, "noise_layer": True},
        "no clean labels": {"noisy_labels": True, "encoder": PRETRAINED, "layers": 1, "epochs": 4},
    }[how]
    gritner.train(
        missed, tmp_path / "model", repair=False, **{"encoder": tiny_encoder, "epochs": 8} | options
    )
    assert f1(tmp_path / "model") > 88  # The given labels score 78.
    for said in (caplog.text, (tmp_path / "model" / "README.md").read_text()):
        assert "not accuracy" in said
        assert "Dev F1" not in said
        assert ("had not seen" in said) == (how != "no clean labels")
    with pytest.raises(GritnerError, match="no dev F1"):
        gritner.compare([tmp_path / "model"] * 2, [1, 2])


@pytest.fixture
def closing_of(missed, tiny_encoder, tmp_path, monkeypatch):
    def closing(clean, noisy=missed):
        monkeypatch.setattr(fitting, "fit", lambda run, *_: run)
        run = gritner.train(noisy, tmp_path / "model", encoder=tiny_encoder, repair=False, clean=clean)
        assert set(run.closing) <= {*run.train, *(one.sentence for one in run.held)}
        return run.closing

    return closing


def test_training_closes_only_on_a_large_sample_of_bad_labels(closing_of, tmp_path):
    true, small, large = (tmp_path / f"{name}.conll" for name in ("true", "small", "large"))
    gritner.sample(true, small, n=99)
    gritner.sample(true, large, n=120)
    assert len(closing_of(large)) == 120
    assert closing_of(small) == closing_of(large, noisy=true) == []


@pytest.fixture
def placeless(invent):
    sentences = [one for one in sentences_in([invent(700, 7)], Notes()) if "B-LOC" not in one.tags]
    return Document.from_tokens([one.words for one in sentences], [one.tags for one in sentences])


def test_closing_keeps_examples_of_a_type_that_the_sample_lacks(closing_of, placeless):
    assert sum("B-LOC" in sentence.tags for sentence in closing_of(placeless)) == 10


def test_a_type_that_the_sample_lacks_is_named_and_still_learnt(
    missed, placeless, invent, tiny_encoder, tmp_path, caplog
):
    model, gold = tmp_path / "model", invent(60, 2)
    report = gritner.train(missed, model, encoder=tiny_encoder, repair=False, epochs=8, clean=placeless)
    assert "no example of: LOC" in caplog.text
    assert f"{len(placeless.sentences) - report['estimate']['sentences']} checked" in report["labels"]
    assert gritner.score(gold, gritner.load(model).pipe([gold]))["types"]["LOC"]["f1"] > 50


def test_a_run_that_stops_while_closing_goes_on(missed, tiny_encoder, tmp_path, monkeypatch):
    gritner.sample(tmp_path / "true.conll", sample := tmp_path / "sample.conll", n=120)
    train = partial(gritner.train, missed, encoder=tiny_encoder, repair=False, epochs=2, clean=sample)
    assert train(tmp_path / "whole")["epochs"] == pytest.approx(2, abs=0.2)
    learn = loop.Loop._learn

    def interrupted(self, *arguments):
        if self.state.is_closing and self.state.words:
            raise KeyboardInterrupt
        return learn(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "SAVE_SECONDS", 0)
        patch.setattr(loop.Loop, "_learn", interrupted)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "resumed")
    whole, weights = ((tmp_path / name / "model.safetensors") for name in ("whole", "resumed"))
    assert weights.read_bytes() != whole.read_bytes()
    train(tmp_path / "resumed")
    assert weights.read_bytes() == whole.read_bytes()
    estimate = ModelManifest.load(tmp_path / "whole").estimate
    assert estimate.is_before_closing
    assert ModelManifest.load(tmp_path / "resumed").estimate == estimate


def test_one_checked_sentence_is_enough(missed, tiny_encoder, tmp_path, caplog):
    clean = Document.from_tokens([["Hugo", "sings"]], [["B-PER", "O"]])
    report = gritner.train(
        missed, tmp_path / "model", encoder=tiny_encoder, repair=False, epochs=1, clean=clean
    )
    assert "no example of: LOC" in caplog.text
    assert "1 checked" in report["labels"]


def test_a_token_is_judged_by_its_word_and_not_by_a_mark_before_it():
    sentences = sentences_in([Document.from_tokens([["“Paris,", "is", "(large)", "."]])], Notes())
    repair = open_repairer(RepairSettings()).read
    rows, words = token_outputs(sentences, repair, lambda some: np.arange(len(some[0].reading.sentences[0])))
    assert (rows.tolist(), words) == ([1, 3, 5, 7], ["Paris", "is", "large", "."])


def test_probe_compares_every_method(missed, invent, tiny_encoder, tmp_path):
    methods = ["noisy-only", "clean-only", "noise-layer", "relabelled", "all-clean", "bilstm"]
    results = gritner.probe(
        missed,
        tmp_path / "true.conll",
        invent(50, 3),
        methods=methods,
        size=40,
        seeds=2,
        encoder=tiny_encoder,
        epochs=2,
    )
    scores = [results[method]["token_f1"] for method in methods]
    assert all(len(one["scores"]) == 2 for one in scores)
    assert all(one["mean"] > scores[0]["mean"] for one in scores[1:])


def test_the_bilstm_takes_a_vector_file(missed, invent, write, tmp_path):
    kinds = {word: one.label for one in invent(100).entities for word in one.text.split()}
    lines = [
        f"{word} {' '.join(str(int(kind == one)) for one in ['PER', 'LOC'] * 20)}"
        for word, kind in kinds.items()
    ]
    options = {"methods": "bilstm", "sampling": "fixed", "size": 30, "seeds": 1, "epochs": 10}
    vectors = write("a.vec", "\n".join([f"{len(lines)} 2", *lines]))
    result = gritner.probe(missed, tmp_path / "true.conll", invent(30, 3), vectors=vectors, **options)
    assert result["bilstm"]["f1"]["mean"] > 80


def test_token_f1_counts_misses_and_false_alarms():
    document = Document.from_tokens([["a", "b", "c"], ["d", "e"]], [["B-X", "I-X", "B-X"], ["B-X", "O"]])
    tags = [["B-X", "I-X", "B-X"], ["B-X", "O"]]
    gold = Tokens(
        [Sentence(document, *pair) for pair in zip(document.sentences, tags, strict=True)],
        TagSet("X"),
        [*"abcde"],
    )
    guess = Document.from_tokens([["a", "b", "c"], ["d", "e"]], [["I-X", "O", "I-X"], ["I-X", "I-X"]])
    expected = gritner.score(document, guess)
    assert f1_scores(gold, np.array([2, 0, 2, 2, 2])) == {key: expected[key] for key in ("f1", "token_f1")}


def test_a_short_fit_learns_rare_classes():
    rng = np.random.default_rng(0)
    classes = rng.choice(3, 3000, p=[0.96, 0.02, 0.02])
    features = standardised(rng.normal(size=(3, 200))[classes] + 2 * rng.normal(size=(3000, 200)))
    probes = Probes(features, 1, 3, 0)
    assert (probes.predict(slice(None))[0].argmax(axis=1) == 0).mean() > 0.99
    found = probes.fit([ProbeData(np.arange(2000), np.eye(3)[classes[:2000]])], 150).predict(
        slice(2000, None)
    )
    assert (found[0].argmax(axis=1) == classes[2000:])[classes[2000:] > 0].mean() > 0.8


def test_probes_join_a_model_only_where_they_mostly_agree():
    model = np.log(np.tile([0.1, 0.8, 0.1], (20, 1)))
    probes = model.copy()
    probes[0] = np.log([0.8, 0.1, 0.1])
    assert np.exp(joined(model, probes)[0, 0]) == pytest.approx(np.exp(joined(model, probes)[0, 1]))
    probes[:5] = probes[0]
    assert joined(model, probes) is model


def test_audit_asks_both_judges_on_a_large_set(planted, tiny_model, monkeypatch, tmp_path):
    gritner.audit(planted, model=tiny_model, probabilities=tmp_path / "alone.npy")
    monkeypatch.setattr("gritner.labels.judges.LEAST_ENTITIES", 100)
    found = gritner.audit(planted, model=tiny_model, encoder=PRETRAINED, probabilities=tmp_path / "both.npy")
    assert sorted(one["sentence"] for one in found[:4]) == [0, 1, 2, 3]
    assert not np.allclose(np.load(tmp_path / "alone.npy"), np.load(tmp_path / "both.npy"))


def tokens_of(*sentences):
    document = Document.from_tokens(*([row[side].split() for row in sentences] for side in (0, 1)))
    own = sentences_in([document], Notes())
    return Tokens(own, TagSet.of(own), [word for one in own for word in one.words])


def test_capitals_that_are_not_one_name_are_a_mixed_run():
    tokens = tokens_of(("In New York", "O O B-X"), ("Then Ann Lee left Rome", "O B-X I-X O B-X"))
    assert np.flatnonzero(tokens.is_in_mixed_run).tolist() == [1, 2]


@pytest.mark.parametrize("words", ["Ann left Ann", "a b a"])
def test_surroundings_keep_the_states_and_stay_within_sentences(words):
    tokens = tokens_of((words, "B-X O B-X"), ("Oh", "O"))
    states = standardised(np.random.default_rng(0).normal(size=(4, 3)))
    own, stem, _, before, after = with_surroundings(tokens, states)[:, :15].split(3, dim=1)
    assert own.equal(states)
    assert stem[0].equal(stem[2])
    assert before.any(dim=1).tolist() == [False, True, True, False]
    assert after.any(dim=1).tolist() == [True, True, False, False]


def test_audit_reads_the_text_as_its_model_was_trained_to(tiny_model, tmp_path):
    words, tags = ["Margaret", "Wilsno", "lfet", "Lisbno"], ["B-PER", "I-PER", "O", "B-LOC"]
    for name, options in {"default": {}, "repaired": {"repair": True}}.items():
        noisy = Document.from_tokens([words], [tags])
        gritner.audit(noisy, model=tiny_model, probabilities=tmp_path / f"{name}.npy", **options)
    assert np.array_equal(np.load(tmp_path / "default.npy"), np.load(tmp_path / "repaired.npy"))
