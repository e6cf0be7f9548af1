"""Running a classifier on the processor, as a graph that is built once and cached."""

import platform
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import onnxruntime

from gritner.model.calibration import softmax
from gritner.model.decoding import Decoder
from gritner.model.files import GRAPH_FAMILIES
from gritner.model.source import TRANSITIONS, ModelSource
from gritner.model.windows import Batch
from gritner.progress import log
from gritner.storage import build_once, cache_path

GRAPH_VERSION = 3
MAX_INT8_DRIFT = 0.02  # The mean share of a word's probability that rounding may move to other tags.
MAX_STATE_DRIFT = 0.05


def can_run(source: ModelSource) -> bool:
    config = source.config
    return (
        config.get("model_type") in GRAPH_FAMILIES
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and {file.suffix for file in source.weight_files()} == {".safetensors"}
    )


class GraphEngine:
    """Shares batches among the cores."""

    batch_subtokens = 384  # Larger batches fall out of the processor's cache.

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        raise NotImplementedError

    def _rows(self, session: onnxruntime.InferenceSession, batch: Batch) -> np.ndarray:
        raise NotImplementedError

    @cached_property
    def _one_thread(self) -> onnxruntime.InferenceSession:
        return self._open(1)

    @cached_property
    def _all_threads(self) -> onnxruntime.InferenceSession:
        return self._open(self._threads) if self._threads > 1 else self._one_thread

    def run(self, batches: Sequence[Batch]) -> list[np.ndarray]:
        if len(batches) < 2 * self._threads:
            return [self._rows(self._all_threads, batch) for batch in batches]
        # A batch for each core beats all cores on each batch: no thread waits for another.
        pool = ThreadPoolExecutor(self._threads)
        try:
            return list(pool.map(partial(self._rows, self._one_thread), batches))
        finally:
            pool.shutdown(cancel_futures=True)


class OnnxEngine(GraphEngine):
    def __init__(
        self, source: ModelSource, threads: int, sample: Sequence[Batch], layers: int | None = None
    ) -> None:
        """A new int8 graph is checked against the float one on `sample`. `layers` is `write_graph`'s."""
        super().__init__(threads)
        folder = cache_path("graphs", GRAPH_VERSION, source.fingerprint(), layers, _processor())
        build_once(folder, lambda draft: _build(source, draft, sample, layers), source.all_weight_files())
        self._path = folder / "model.onnx"

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        return open_session(self._path, threads)

    def _rows(self, session: onnxruntime.InferenceSession, batch: Batch) -> np.ndarray:
        return _run(session, batch)[0]


def open_session(graph: Path | bytes, threads: int, is_fused: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if is_fused:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # A plan is kept for each shape of input, and shapes vary.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _run(session: onnxruntime.InferenceSession, batch: Batch) -> list[np.ndarray]:
    return session.run(None, {one.name: getattr(batch, one.name) for one in session.get_inputs()})


def _processor() -> tuple[str, list[str]]:
    """What the choice of weights depends on, since machines may share a cache."""
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return platform.machine(), [name for name, present in features.items() if present]


def _drift(exact: np.ndarray, rounded: np.ndarray, are_states: bool) -> float:
    if are_states:  # The share of their variance that is error.
        return float(np.square(rounded - exact).mean() / exact.var(axis=0).mean())
    return float(np.abs(rounded - exact).sum(axis=1).mean() / 2)


def _chances(source: ModelSource, scores: np.ndarray) -> np.ndarray:
    """Under a CRF, a word's own scores may be close where its tag is in no doubt."""
    transitions = source.own_weight(TRANSITIONS)
    if transitions is None:
        return softmax(scores)
    return Decoder(source.tags, transitions=transitions).marginals(scores)


def _build(source: ModelSource, folder: Path, sample: Sequence[Batch], layers: int | None) -> None:
    from gritner.model.graph import Rounding, saturation_probe, write_graph

    def outputs(rounding: Rounding | None) -> dict[str, np.ndarray]:
        write_graph(source, folder / "model.onnx", rounding, layers)
        session = open_session(folder / "model.onnx", 1)
        columns = list(zip(*(_run(session, batch) for batch in sample), strict=True))
        if layers is None:
            columns[0] = tuple(_chances(source, scores) for scores in columns[0])
        named = zip(session.get_outputs(), columns, strict=True)
        return {one.name: np.concatenate(column) for one, column in named}

    log.info(f"Preparing {source.name} for this processor. This happens once.")
    # Without VNNI, x86 sums pairs of products in 16 bits, which overflows unless weights give up a bit.
    sums = open_session(saturation_probe(), 1).run(None, {"rows": np.full((4, 64), 255, np.uint8)})[0]
    (_, exact), *states = outputs(None).items()
    spreads = {name: np.sqrt(np.square(rows).mean(axis=0)) for name, rows in states}
    [rounded] = outputs(Rounding(127 if (sums == 64 * 255 * 127).all() else 63, spreads)).values()
    drift = _drift(exact, rounded, layers is not None)
    log.debug(f"int8 drift: {drift:.4f}")
    if not drift <= (MAX_INT8_DRIFT if layers is None else MAX_STATE_DRIFT):
        log.info("This model loses accuracy in int8, so it will run in float32.")
        write_graph(source, folder / "model.onnx", None, layers)
