import itertools
import json

import numpy as np
import pytest

import gritner
from gritner import GritnerError
from gritner.labels import matrix

NOISE = np.array([[0.9, 0.1, 0.0], [0.5, 0.3, 0.2], [0.2, 0.2, 0.6]])
SHARES = np.array([0.7, 0.2, 0.1])
CLEAN = "Ann\tB-PER\nLee\tI-PER\nleft\tO\nRome\tB-LOC\n\nHugo\tB-PER\nstayed\tO\n\nOslo\tB-LOC\n"
NOISY = "Ann\tB-PER\nLee\tO\nleft\tO\nRome\tB-PER\n\nHugo\tB-PER\nstayed\tB-SHIP\n\nOslo\tB-LOC\n"


def error_of(pairs):
    true, given = np.array(pairs).T
    return np.square(matrix.estimate(matrix.confusions(true, given, 3)) - NOISE).sum()


def test_the_variable_sampling_error_agrees_with_enumeration():
    samples = itertools.product(itertools.product(range(3), repeat=2), repeat=4)
    expected = sum(
        np.prod([SHARES[i] * NOISE[i, j] for i, j in pairs]) * error_of(pairs) for pairs in samples
    )
    assert matrix.expected_error(NOISE, 4 * SHARES, "variable") == pytest.approx(expected)


def test_the_fixed_sampling_error_agrees_with_enumeration():
    samples = (
        list(zip([0, 0, 1, 1, 1, 2], given, strict=True)) for given in itertools.product(range(3), repeat=6)
    )
    expected = sum(np.prod([NOISE[pair] for pair in pairs]) * error_of(pairs) for pairs in samples)
    assert matrix.expected_error(NOISE, np.array([2, 3, 1]), "fixed") == pytest.approx(expected)


def test_the_tokens_needed_are_enough_and_hardly_more():
    sizes = np.array([30, 2, 3])
    more = matrix.tokens_needed(NOISE, sizes, 0.1)
    assert matrix.expected_error(NOISE, sizes + more, "fixed") <= 0.1
    enough = (
        one
        for one in itertools.product(range(3), range(20), range(20))
        if matrix.expected_error(NOISE, sizes + one, "fixed") <= 0.1
    )
    assert more.sum() <= min(map(sum, enough)) + 1


def test_the_command_counts_types_and_reports_what_was_never_sampled(run, write, tmp_path):
    files = write("noisy.conll", NOISY), write("clean.conll", CLEAN)
    outcome = run("noise-matrix", *files, "--json", "-o", tmp_path / "map.html")
    result = json.loads(outcome.out)
    assert result["labels"] == ["O", "LOC", "PER", "SHIP"]
    np.testing.assert_allclose(
        result["matrix"], [[0.5, 0, 0, 0.5], [0, 0.5, 0.5, 0], [1 / 3, 0, 2 / 3, 0], [0] * 4]
    )
    assert result["unsampled"] == ["SHIP"]
    assert "no token of SHIP" in outcome.err
    assert "66.7" in (tmp_path / "map.html").read_text()
    assert "0.667" in run("noise-matrix", *files).out
    assert gritner.noise_matrix(*files, sampling="fixed", tokens=1)["tokens"] == {
        "O": 1,
        "LOC": 1,
        "PER": 1,
        "SHIP": 0,
    }


def test_the_first_difference_in_the_tokens_is_named(write):
    with pytest.raises(
        GritnerError, match=r"clean sentence 2, token 2 has 'stays'.*sentence 2, has 'stayed'"
    ):
        gritner.noise_matrix(
            write("noisy.conll", NOISY), write("clean.conll", CLEAN.replace("stayed", "stays"))
        )


@pytest.mark.parametrize(
    ("kind", "flips", "expected"),
    [
        ("uniform", [], [[0.7, 0.15, 0.15], [0.15, 0.7, 0.15], [0.15, 0.15, 0.7]]),
        ("single-flip", ["PER=O"], [[1, 0, 0], [0, 1, 0], [0.3, 0, 0.7]]),
        ("multi-flip", ["PER=LOC", "LOC=O"], [[1, 0, 0], [0.3, 0.7, 0], [0, 0.3, 0.7]]),
    ],
)
def test_synthetic_noise_has_its_matrix(invent, tmp_path, kind, flips, expected):
    gritner.write(invent(1500), clean := tmp_path / "clean.conll")
    gritner.corrupt(clean, noisy := tmp_path / "noisy.conll", labels=kind, level=0.3, flip=flips)
    np.testing.assert_allclose(gritner.noise_matrix(noisy, clean)["matrix"], expected, atol=0.04)


@pytest.mark.parametrize(
    "options",
    [["uniform"], ["single-flip", "--level", 0.1], ["multi-flip", "--level", 0.1, "--flip", "PER=CAT"]],
)
def test_mistaken_label_noise_gets_a_message(run, write, options):
    assert run("corrupt", write("clean.conll", CLEAN), "--labels", *options).status == 2


def test_a_few_tokens_that_agree_are_not_taken_for_certainty():
    def result(count):
        document = gritner.Document.from_tokens(
            [["Ann", str(n)] for n in range(count)], [["B-PER", "O"]] * count
        )
        return gritner.noise_matrix(document, document)

    assert result(1)["matrix"] == [[1, 0], [0, 1]]
    assert result(1)["tokens_needed"]["PER"] > 20
    assert result(1)["expected_error"] > 0.5
    assert result(500)["tokens_needed"] == {"O": 0, "PER": 0}
