import json

import numpy as np
import pytest

import gritner
from gritner.research.significance import violation_ratio


@pytest.mark.parametrize("seed", range(5))
def test_the_violation_ratio_agrees_with_a_fine_grid(seed):
    rng = np.random.default_rng(seed)
    ours, theirs = rng.normal(0.2, 1, 4 + seed), rng.normal(0, 2, 7)
    grid = (np.arange(100_000) + 0.5) / 100_000
    gaps = np.subtract(*(np.quantile(side, grid, method="inverted_cdf") for side in (ours, theirs)))
    assert violation_ratio(ours, theirs) == pytest.approx(
        (gaps[gaps < 0] ** 2).sum() / (gaps**2).sum(), abs=1e-3
    )


def test_only_the_better_side_wins():
    better, worse = [86.1, 85.8, 86.4, 86.0], [84.2, 84.6, 84.1, 84.5]
    assert [gritner.compare(*sides)["significant"] for sides in [(better, worse), (worse, better)]] == [
        True,
        False,
    ]
    assert not gritner.compare([80, 80], [80, 80])["significant"]


def test_equal_systems_seldom_differ():
    rng = np.random.default_rng(0)
    assert sum(gritner.compare(*rng.normal(size=(2, 8)).tolist())["significant"] for _ in range(100)) <= 5


def test_runs_come_from_files_models_and_numbers(run, write, tiny_model):
    outcome = run("compare", write("a.json", '{"f1": 99}'), tiny_model, "--against", 10, 12, 14, "--json")
    result = json.loads(outcome.out)
    assert result["against"] == {"mean": 12, "deviation": 2, "scores": [10, 12, 14]}
    assert result["significant"]


@pytest.mark.parametrize("runs", [["1"], ["1", "missing.json"], ["1", "nan"]])
def test_bad_runs_get_a_message(run, runs):
    assert run("compare", *runs, "--against", 1, 2).status == 2
