"""Running a classifier on the processor, as a graph that is built once and cached."""

import platform
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from gritner.model.source import ModelSource
from gritner.model.windows import Batch
from gritner.progress import log
from gritner.storage import build_once, cache_path

GRAPH_VERSION = 1
MAX_INT8_DRIFT = 0.02  # The mean share of a word's probability that rounding may move to other tags.
_FAMILIES = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert"}


def can_run(source: ModelSource) -> bool:
    config = source.config
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and any(source.folder.glob("model*.safetensors"))
    )


class OnnxEngine:
    batch_subtokens = 384  # Larger batches fall out of the processor's cache.

    def __init__(self, source: ModelSource, threads: int, sample: Sequence[Batch]) -> None:
        """`sample` is text on which a new int8 graph is checked against the float one."""
        self._threads = threads
        folder = cache_path("graphs", GRAPH_VERSION, source.fingerprint(), _processor())
        self._path = build_once(folder, lambda draft: _build(source, draft, sample)) / "model.onnx"

    @cached_property
    def _one_thread(self) -> onnxruntime.InferenceSession:
        return _session(self._path, 1)

    @cached_property
    def _all_threads(self) -> onnxruntime.InferenceSession:
        return _session(self._path, self._threads) if self._threads > 1 else self._one_thread

    def run(self, batches: Sequence[Batch]) -> list[np.ndarray]:
        if len(batches) < 2 * self._threads:
            return [_run(self._all_threads, batch) for batch in batches]
        # A batch for each core beats all cores on each batch: no thread waits for another.
        session = self._one_thread
        pool = ThreadPoolExecutor(self._threads)
        try:
            return list(pool.map(lambda batch: _run(session, batch), batches))
        finally:
            pool.shutdown(cancel_futures=True)


def _session(graph: Path | bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # It is hand-fused.
    options.enable_mem_pattern = False  # A plan is kept for each shape of input, and shapes vary.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _run(session: onnxruntime.InferenceSession, batch: Batch) -> np.ndarray:
    return session.run(None, {"ids": batch.ids, "lengths": batch.lengths, "picks": batch.picks})[0]


def _processor() -> tuple[str, list[str]]:
    """What the choice of weights depends on, since machines may share a cache."""
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return platform.machine(), [name for name, present in features.items() if present]


def _build(source: ModelSource, folder: Path, sample: Sequence[Batch]) -> None:
    from gritner.model.graph import saturation_probe, write_graph

    def probabilities(largest_weight: int | None) -> np.ndarray:
        write_graph(source, folder / "model.onnx", largest_weight)
        session = _session(folder / "model.onnx", 1)
        scores = np.concatenate([_run(session, batch) for batch in sample])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    log.info(f"Preparing {source.name} for this processor. This happens once.")
    # Without VNNI, x86 sums pairs of products in 16 bits, which overflows unless weights give up a bit.
    sums = _session(saturation_probe(), 1).run(None, {"rows": np.full((4, 64), 255, np.uint8)})[0]
    exact = probabilities(None)
    rounded = probabilities(127 if (sums == 64 * 255 * 127).all() else 63)
    if not np.abs(rounded - exact).sum(axis=1).mean() / 2 <= MAX_INT8_DRIFT:
        log.info("This model loses accuracy in int8, so it will run in float32.")
        write_graph(source, folder / "model.onnx", None)
