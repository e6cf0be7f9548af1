"""Which sentences to check next, and what looks like a name."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import gritner
from gritner import Document, GritnerError
from gritner.formats.notes import Notes
from gritner.labels.choosing import chosen
from gritner.labels.cues import with_cue
from gritner.labels.learner import Opinions
from gritner.labels.probes import standardised
from gritner.labels.tokens import Tokens
from gritner.training.corpus import TagSet, sentences_in


def tokens_of(document):
    own = sentences_in([document], Notes())
    return Tokens(own, TagSet.of(own), [word for one in own for word in one.words])


def test_the_doubtful_come_first_but_not_the_same_doubt_twice():
    texts = ["a Zed", "b Zed", "c Yan", "d e", "a Zed", "f g", "h i", "j k"]
    tokens = tokens_of(Document.from_tokens([one.split() for one in texts]))
    doubts = np.array([{"Zed": 0.5, "Yan": 0.4}.get(word, 0) for word in tokens.words])
    opinions, taken = Opinions(tokens, np.zeros((len(tokens), 1)), doubts), dict.fromkeys([5, 6, 7], "sample")
    assert list(chosen(tokens.sentences, opinions, 5, taken, 0)) == [0, 2, 1, 3]


def test_a_second_round_repeats_nothing(invent, tmp_path):
    first, second = tmp_path / "first.conll", tmp_path / "second.conll"
    gritner.write([invent(30), invent(30)], data := tmp_path / "twice.conll")
    gritner.sample(data, first, n=12)
    gritner.sample(data, second, n=60, clean=first)
    old, new = (next(gritner.read(path)).text.splitlines() for path in (first, second))
    assert sorted([*set(old), *new]) == sorted(invent(30).text.splitlines())
    with pytest.raises(GritnerError, match="also an input"):
        gritner.sample(data, first, clean=first)


@pytest.mark.parametrize("is_labelled", [True, False])
def test_useful_picks_come_with_enough_random_ones(run, invent, tiny_encoder, tmp_path, is_labelled):
    data, checked, picked = (tmp_path / name for name in ("data.conll", "checked.conll", "picked.jsonl"))
    gritner.write(invent(80) if is_labelled else replace(invent(80), entities=[]), data)
    gritner.write(invent(6), checked)
    options = "--useful", "--encoder", tiny_encoder, "--clean", checked
    assert run("sample", data, *options, "-n", 24, "-o", picked).status == 0
    picks = list(gritner.read(picked))
    assert Counter(one.meta["picked_by"] for one in picks) == {"sample": 4, "usefulness": 20}
    assert len({one.text for one in picks} - set(invent(6).text.splitlines())) == 24
    assert "write a .jsonl" in run("sample", data, *options, "-o", tmp_path / "picked.conll").err


def test_with_no_label_at_all_the_first_round_is_random(write, tmp_path):
    gritner.sample(write("raw.txt", "One here. Two here."), output := tmp_path / "a.jsonl", useful=True)
    assert [one.meta["picked_by"] for one in gritner.read(output)] == ["sample", "sample"]


@pytest.mark.parametrize(("case", "is_learnt"), [(str, False), (str.lower, True), (str.title, True)])
def test_what_looks_like_a_name_is_learnt_unless_capitals_show_it(invent, case, is_learnt):
    true = tokens_of(invent(100))
    rng, is_name = np.random.default_rng(0), true.given > 0
    states = standardised(rng.normal(size=(len(true), 8)) + 4 * is_name[:, None])
    given = true.given * (rng.random(len(true)) < 0.5)  # Half of the names are missed.
    tokens = with_cue(replace(true, words=[*map(case, true.words)]), states, np.arange(len(true)), given)
    assert (tokens.cue is not None) == is_learnt
    assert (tokens.is_name_like == is_name).mean() > 0.97
