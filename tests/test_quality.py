"""A quick guard on real dev data. The benchmarks have the figures; this only catches a fall."""

import random
from itertools import islice

import pytest

import gritner
from gritner.noise.typos import with_typos


@pytest.fixture(scope="module")
def news(shared):
    return list(islice(gritner.read(shared / "data/conll03/dev.conll"), 0, None, 12))


def f1(tagger, documents):
    return gritner.score(documents, tagger.pipe(documents))["f1"]


def test_repair_costs_clean_news_nothing(news_taggers, news):
    tagger, plain_tagger = news_taggers
    assert f1(tagger, news) > max(f1(plain_tagger, news) - 1, 92)


def test_repair_wins_back_most_of_what_typos_cost_in_news(news_taggers, news):
    noisy = [with_typos(document, 0.2, random.Random(0)) for document in news]
    assert f1(news_taggers[0], noisy) > 80  # Without repair it is about 50.


def test_the_default_model_reads_news_with_and_without_typos(tagger, news):
    assert f1(tagger, news) > 81
    assert f1(tagger, [with_typos(document, 0.2, random.Random(0)) for document in news]) > 74


def test_repair_leaves_edited_text_alone(news, tmp_path):
    gritner.write(news, tmp_path / "clean.conll")
    gritner.repair(tmp_path / "clean.conll", tmp_path / "repaired.conll")
    given, repaired = (
        (tmp_path / name).read_text().lower().splitlines() for name in ("clean.conll", "repaired.conll")
    )
    assert sum(one != other for one, other in zip(given, repaired, strict=True)) < 0.002 * len(given)
