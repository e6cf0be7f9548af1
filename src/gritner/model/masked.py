"""Asking a masked language model which of several spellings suits a place in a text."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, takewhile
from threading import Lock

import numpy as np
from safetensors import safe_open

from gritner.errors import GritnerError, option
from gritner.model.encoder import SAMPLE
from gritner.model.onnx_engine import OnnxEngine
from gritner.model.source import ModelSource, find_encoder
from gritner.model.subwords import Subwords
from gritner.model.windows import Window, WindowCutter, batch_windows

# Repair's chooser is fitted to this model's scores, so no other will do.
LANGUAGE_MODEL = "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
CONTEXT_WORDS, WINDOW_SUBTOKENS = 7, 96
_COMMON_SUBTOKENS = 4000  # The vocabulary is sorted by frequency. These stand in for all of it in a softmax.
_EMBEDDINGS = "roberta.embeddings.word_embeddings.weight"
SCORE = np.dtype(
    [
        ("first", "f4"),  # The log probability of the first subtoken in which the options differ.
        ("mean", "f4"),  # The mean over all such subtokens, each as if it stood there alone.
        ("subtokens", "f4"),  # How many those are.
        ("first_rarity", "f4"),  # The log of the first one's rank by frequency.
        ("rarity", "f4"),  # The same, summed over them.
    ]
)


class MaskedLanguageModel:
    """It is fetched and loaded when it is first asked, so text with no doubtful word costs nothing."""

    def __init__(self) -> None:
        self._lock = Lock()

    @cached_property
    def _network(self) -> "_Network":
        try:
            return _Network(find_encoder(LANGUAGE_MODEL))
        except GritnerError as error:
            advice = f"Repair also works without it: pass {option('language_model', False)}."
            raise GritnerError(f"{error} {advice}") from error

    def scores(self, places: Sequence[Sequence[str]]) -> np.ndarray:
        """`places` is a text, word by word. A place with several options is masked, and each gets a SCORE.

        One pass serves all the masks in a window, and text far from any mask is not read.
        """
        with self._lock:
            network = self._network
        subtokens = network.subwords.of(word for place in places for one in place for word in one.split())
        shown, options = [], []
        for place in places:
            spelt = [[*chain.from_iterable(map(subtokens.__getitem__, one.split()))] for one in place]
            if len(spelt) > 1:
                opening, middles, ending = _differences(spelt)
                options.append(middles)
                spelt = [[*opening, network.mask, *ending]]
            shown.append(spelt[0][: WINDOW_SUBTOKENS // 2])
        return network.scores(list(_windows(shown, network)), options)


def _differences(options: list[list[int]]) -> tuple[list[int], list[list[int]], list[int]]:
    """What all open with, what is left of each, and what all end with. Each has something left."""
    start = min(_shared([one[:-1] for one in options]), WINDOW_SUBTOKENS // 2 - 1)
    end = _shared([one[:start:-1] for one in options])
    model = options[0]
    return model[:start], [one[start : len(one) - end] for one in options], model[len(model) - end :]


def _shared(options: list[list[int]]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*options, strict=False))))


def _windows(shown: list[list[int]], network: "_Network") -> Iterator[Window]:
    masked = [place for place, ids in enumerate(shown) if network.mask in ids]
    offsets = np.cumsum([0, *map(len, shown)])
    first = 0
    while first < len(masked):
        start, stop = max(masked[first] - CONTEXT_WORDS, 0), first + 1
        while (
            stop < len(masked)
            and masked[stop] - masked[stop - 1] <= 2 * CONTEXT_WORDS
            and offsets[masked[stop]] - offsets[start] < WINDOW_SUBTOKENS
        ):
            stop += 1
        ids, picks = list(network.subwords.opening), []
        for place in range(start, min(masked[stop - 1] + CONTEXT_WORDS + 1, len(shown))):
            if masked[first] <= place <= masked[stop - 1]:
                picks += [len(ids) + at for at, one in enumerate(shown[place]) if one == network.mask]
                ids += shown[place]
            else:
                ids += shown[place][:12]  # However long the words around, the window fits the model.
        yield Window([*ids, *network.subwords.closing], picks, range(first, stop), range(first, stop), 0)
        first = stop


class _Network:
    def __init__(self, source: ModelSource) -> None:
        self.subwords = Subwords(source)
        self.mask = int(source.config["vocab_size"]) - 1
        sample = list(batch_windows(WindowCutter(source).cut(SAMPLE), 1))
        self._engine = OnnxEngine(source, 1, sample, source.layers)
        [self._file] = source.weight_files()
        with safe_open(self._file, "numpy") as tensors:
            names = [name for name in tensors.keys() if name.startswith("lm_head.")]  # noqa: SIM118
            self._head = {name.removeprefix("lm_head."): tensors.get_tensor(name) for name in names}
            self._common = tensors.get_slice(_EMBEDDINGS)[:_COMMON_SUBTOKENS]

    def scores(self, windows: list[Window], options: list[list[list[int]]]) -> np.ndarray:
        batches = list(batch_windows(windows, self._engine.batch_subtokens))
        order = np.argsort(np.concatenate([batch.rows for batch in batches]))
        predictions = self._predictions(np.concatenate(self._engine.run(batches))[order])
        bias = self._head["bias"]
        totals = np.logaddexp.reduce(predictions @ self._common.T + bias[:_COMMON_SUBTOKENS], axis=1)
        scores = []
        with safe_open(self._file, "numpy") as tensors:
            embeddings = tensors.get_slice(_EMBEDDINGS)
            for prediction, total, middles in zip(predictions, totals, options, strict=True):
                logits = {
                    one: embeddings[one : one + 1][0] @ prediction + bias[one]
                    for one in set(chain.from_iterable(middles))
                }
                for middle in middles:
                    logs, rarities = [logits[one] - total for one in middle], np.log(middle)
                    scores.append((logs[0], np.mean(logs), len(middle), rarities[0], rarities.sum()))
        return np.array(scores, SCORE)

    def _predictions(self, states: np.ndarray) -> np.ndarray:
        """The model's head, short of its last product with the whole vocabulary."""
        inner = states @ self._head["dense.weight"].T + self._head["dense.bias"]
        inner *= 0.5 * (1 + np.tanh(0.7978846 * (inner + 0.044715 * inner**3)))  # GELU.
        inner -= inner.mean(axis=1, keepdims=True)
        inner /= np.sqrt(inner.var(axis=1, keepdims=True) + 1e-5)
        return inner * self._head["layer_norm.weight"] + self._head["layer_norm.bias"]
