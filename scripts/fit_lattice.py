"""Fit the lattice's constants, from their present values. Writes src/gritner/repairing/constants.json.

The loss is the mean of -log P(the true reading) over words, in a sample of the chooser's examples. Each
constant in turn is doubled or halved if that pays. A run takes only that one step, because the constants also
decide which candidates are looked for, and here those are fixed. Fit the chooser again afterwards.
"""

import json
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gritner.repairing.constants import FILE, FITTED, Constants
from gritner.repairing.estimation import Estimate, Noise
from gritner.repairing.proposals import words_of
from gritner.repairing.repairer import damage_of
from gritner.repairing.slots import Layout
from gritner.repairing.spacing import MAX_PIECES
from gritner.storage import replacing

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "benchmarks"))
from chooser_examples import has_true_case, stretches  # noqa: E402
from fit_chooser import all_pairs, fitting_options, kept, repairer  # noqa: E402
from ocr_pairs import Pair, Truth, dev_pairs, is_held_out  # noqa: E402

PASSAGES, SENTENCES = 160, 700
STEP = 2.0  # The factor by which a constant is raised or lowered.
LEAST_GAIN = 3e-4  # As a share of the loss. A smaller gain is chance.
FLOOR = 1e-3  # Added to each chance, since true texts have errors too.
SHARES = {"new_name", "own_words", "own_pairs", "repeat_name", "repeat_rare", "pair_case"}
SHARES |= {"foreign_prior", "small_start"}
# The values at which a constant's part of the model does nothing.
IDLE = dict.fromkeys(["compound", "clean_rate", "new_name", "own_words_half", "own_pairs"], 0.0)
IDLE |= dict.fromkeys(["related_words", "other_forms", "pair_case", "rare"], 0.0) | {"confusion_prior": 1e9}


class Case(NamedTuple):
    language: str
    is_page: bool
    layout: Layout
    candidates: np.ndarray
    counts: np.ndarray
    edges: np.ndarray  # Those that are right, each as often as it covers words.
    words: np.ndarray  # [edges]: the word that each covers, numbered among those that have a right edge.


_cases: dict[str, list[Case]] = {}


def cases_of(pair: Pair, is_page: bool) -> Iterator[Case]:
    truth, own = Truth(pair.seen, pair.meant), repairer(pair.language)
    for document, sentences in stretches(pair):
        layout, estimate, *_ = own.analyse(document, sentences)
        slots = layout.slots[estimate.lattice.slot]
        edges = np.flatnonzero((slots["source"] % MAX_PIECES == 0) & (slots["spelling"] > 0))
        texts = words_of(pair.seen, own.lexicon, layout, estimate, edges)
        right = [
            (edge, word)
            for edge, text, (source, target, start, end) in zip(
                edges, texts, slots[["source", "target", "start", "end"]][edges].tolist(), strict=True
            )
            if truth.is_covered(start, end)
            and _is_right(pair, truth, start, end, text, target % MAX_PIECES > 0)
            for word in range(source // MAX_PIECES, -(-target // MAX_PIECES))
        ]
        if right:
            edges, words = np.array(right).T
            counts = np.diff(estimate.written, append=len(estimate.candidates))
            words = np.unique(words, return_inverse=True)[1]
            yield Case(pair.language, is_page, layout, estimate.candidates, counts, edges, words)


def _is_right(pair: Pair, truth: Truth, start: int, end: int, text: str, is_piece: bool) -> bool:
    if not has_true_case(pair):
        text = pair.seen[start:end] if text.lower() == pair.seen[start:end].lower() else text
    elif text[:1].isalpha() and text[0].isupper() != truth.has_capital(start, end):
        return False
    return truth.is_right(start, end, text + " " * is_piece)


def sampled_cases(pairs: list[Pair], scanned: set[str]) -> list[Case]:
    """Half of the real scans are read as pages."""
    rng = random.Random(0)
    sample = rng.sample([one for one in pairs if 400 < len(one.seen) < 2500], PASSAGES)
    sample += rng.sample([one for one in pairs if len(one.seen) <= 400], SENTENCES)
    return [case for one in sample for case in cases_of(one, one.corpus in scanned and rng.random() < 0.5)]


def loss(constants: Constants, part: str = "fit") -> float:
    if damage_of(constants.typed_rates)[0] or damage_of(constants.page_rates) != (True, False):
        return np.inf  # These rates also decide how widely repair searches at first.
    typed, on_pages = Noise(constants.typed_rates), Noise(constants.page_rates)
    logs = []
    for language, is_page, layout, candidates, counts, edges, words in _cases[part]:
        own, expected = repairer(language), on_pages if is_page else typed
        estimate = Estimate(own.lexicon.tables, own.errors, expected, layout, candidates, counts, constants)
        foreign = estimate.foreign[layout.slots["sentence"][estimate.lattice.slot[edges]]]
        is_written = np.isin(estimate.lattice.candidate[edges], estimate.written)
        chances = (1 - foreign) * estimate.posterior[edges] + foreign * is_written
        logs.append(np.log(np.bincount(words, chances).clip(max=1) + FLOOR))
    return float(np.log1p(FLOOR) - np.concatenate(logs).mean())


def scaled(constants: Constants, name: str, at: tuple[int, ...], factor: float) -> Constants:
    value = np.array(getattr(constants, name))
    odds = value[at] * factor
    value[at] = float(f"{odds / (odds + 1 - value[at]) if name in SHARES else odds:.3g}")
    return constants._replace(**{name: value[()]})


def swept(constants: Constants) -> Constants:
    least = loss(constants)
    for name in Constants._fields:
        for at in np.ndindex(np.shape(getattr(constants, name))):
            for trial in (scaled(constants, name, at, factor) for factor in (1 / STEP, STEP)):
                if (found := loss(trial)) < least * (1 - LEAST_GAIN):
                    least, constants = found, trial
                    break
        print(f"{least:.5f} {name} {getattr(constants, name)}", flush=True)
    return constants


def main() -> None:
    arguments = fitting_options(__doc__).parse_args()
    pairs = [pair for group in all_pairs(arguments.data, arguments.work).values() for pair in group]
    for part, is_out in {"fit": False, "held out": True}.items():
        own = [pair for pair in pairs if is_held_out(pair.source) == is_out]
        _cases[part] = kept(
            arguments.work / f"lattice, {part}.pkl",
            lambda own=own: sampled_cases(own, {pair.corpus for pair in dev_pairs(arguments.data)}),
        )
    constants = kept(arguments.work / "constants.pkl", partial(swept, FITTED))
    before, after = loss(FITTED, "held out"), loss(constants, "held out")
    print(f"Held-out loss: {before:.5f} before, {after:.5f} after. Without each part, it rises by:")
    for name, value in IDLE.items():
        print(f"{loss(constants._replace(**{name: value}), 'held out') / after - 1:7.2%} {name}")
    lines = (
        f' "{name}": {json.dumps(np.array(value).tolist())}' for name, value in constants._asdict().items()
    )
    with replacing(ROOT / "src/gritner/repairing" / FILE) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
