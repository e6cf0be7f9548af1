"""Writing a BERT-family classifier as an int8 ONNX graph, straight from its weights.

Activations get one scale for each subtoken, so a window's scores never depend on the rest of its batch.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from gritner.errors import InputError
from gritner.model.difference import changed
from gritner.model.source import HINT_PROJECTION, ModelSource

_DISTILBERT_NAMES = {
    "transformer.": "encoder.",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_OLD_NAMES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
_CONTRIB = "com.microsoft"
_READ_ROWS = 2**14


class Rounding(NamedTuple):
    largest_weight: int
    spreads: Mapping[str, np.ndarray]  # Each channel's typical size, by the name of the layer that reads it.


def write_graph(source: ModelSource, path: Path, rounding: Rounding | None, layers: int | None) -> None:
    """Without `rounding`, all stays float32, and further outputs give the states that need `spreads`.

    Inputs: `ids` [windows, length], `lengths` [windows], `picks`, the flat positions to score, and for a
    model that takes them, `hints` [windows * length, size]. With `layers`, the output is the states after
    that many, and not the scores.
    """
    try:
        with path.with_suffix(".weights").open("wb") as weights_file:
            graph = _Graph(source, weights_file, rounding)
            result = graph.classifier() if layers is None else graph.states(layers)
    except (SafetensorError, KeyError) as error:
        raise InputError(source.name, f"its weights are damaged or incomplete ({error})") from error
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT32, ["windows", "length"]),
        helper.make_tensor_value_info("lengths", TensorProto.INT32, ["windows"]),
        helper.make_tensor_value_info("picks", TensorProto.INT32, ["words"]),
    ]
    if any("hints" in node.input for node in graph.nodes):
        inputs.append(helper.make_tensor_value_info("hints", TensorProto.FLOAT, ["subtokens", "size"]))
    outputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])
        for name in (result, *graph.measured)
    ]
    path.write_bytes(_serialised(graph.nodes, inputs, outputs, graph.constants))


class _Graph:
    def __init__(self, source: ModelSource, weights_file: BinaryIO, rounding: Rounding | None) -> None:
        self.config, self.weights_file, self.rounding = source.config, weights_file, rounding
        self.is_roberta = self.config["model_type"] not in ("bert", "distilbert")
        self.measured: list[str] = []
        self.layers, self.hint_layer = source.layers, source.hint_layer
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.quantised_rows: dict[str, tuple[str, str]] = {}
        self.stored: dict[str, tuple[Path, str]] = {}
        for file in source.weight_files():
            with safe_open(file, "numpy") as tensors:
                self.stored |= {_bert_name(name): (file, name) for name in tensors.keys()}  # noqa: SIM118
        self.difference = {_bert_name(name): values for name, values in source.difference().items()}

    def weight(self, name: str) -> np.ndarray:
        return changed(name, lambda: self.stored_weight(name), self.difference)

    def stored_weight(self, name: str) -> np.ndarray:
        file, stored_name = self.stored[name]
        with safe_open(file, "numpy") as tensors:  # Opened each time, so that mapped pages are let go.
            return tensors.get_tensor(stored_name).astype(np.float32, copy=False)

    def word_vectors(self) -> np.ndarray:
        """In float16, and read in parts, since a multilingual table is most of a model."""
        file, name = self.stored["embeddings.word_embeddings.weight"]
        with safe_open(file, "numpy") as tensors:
            vectors = np.empty(tensors.get_slice(name).get_shape(), np.float16)
        for first in range(0, len(vectors), _READ_ROWS):
            part = vectors[first : first + _READ_ROWS]
            with safe_open(file, "numpy") as tensors:
                part[:] = tensors.get_slice(name)[first : first + len(part)]
        return vectors

    def constant(self, value: np.ndarray) -> str:
        is_large = value.nbytes > 2**16
        tensor = numpy_helper.from_array(value[:0] if is_large else value, f"constant{len(self.constants)}")
        if is_large:
            self.weights_file.write(bytes(-self.weights_file.tell() % 2**16))  # Aligned for memory mapping.
            location, offset = Path(self.weights_file.name).name, self.weights_file.tell()
            tensor.dims[0] = len(value)
            onnx.external_data_helper.set_external_data(tensor, location, offset, value.nbytes)
            self.weights_file.write(np.ascontiguousarray(value).data)
            tensor.ClearField("raw_data")
        self.constants.append(tensor)
        return tensor.name

    def op(self, kind: str, *inputs: str | np.ndarray, domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def classifier(self) -> str:
        scores = self.op("MatMul", self.states(self.layers), self.weight("classifier.weight").T.copy())
        return self.op("Add", scores, self.weight("classifier.bias"))

    def states(self, layers: int) -> str:
        self.width = len(self.weight("embeddings.LayerNorm.bias"))
        self.epsilon = self.config.get("layer_norm_eps", 1e-12)
        hidden = self.embeddings()  # [windows * length, width]
        for index in range(layers):
            layer = f"encoder.layer.{index}"
            if index == self.hint_layer:
                hidden = self.op("Add", hidden, self.op("MatMul", "hints", self.weight(HINT_PROJECTION)))
            attended = self.attention(hidden, f"{layer}.attention.self")
            if index == layers - 1:  # Nothing attends to the last layer, so only the picks go on.
                attended, hidden = self.op("Gather", attended, "picks"), self.op("Gather", hidden, "picks")
            hidden = self.residual(attended, hidden, f"{layer}.attention.output")
            [inner] = self.balanced_linears(hidden, f"{layer}.intermediate.dense")
            bias = self.weight(f"{layer}.intermediate.dense.bias")
            inner = self.op("BiasGelu", inner, bias, domain=_CONTRIB)
            hidden = self.residual(inner, hidden, f"{layer}.output")
        return hidden

    def embeddings(self) -> str:
        positions = self.weight("embeddings.position_embeddings.weight")
        if self.is_roberta:
            positions = positions[self.config.get("pad_token_id", 1) + 1 :]
        if "embeddings.token_type_embeddings.weight" in self.stored:
            positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        words = self.op("Gather", self.word_vectors(), "ids")
        positions_used = self.op("Slice", positions, np.array([0]), self.op("Shape", "ids", start=1))
        summed = self.op("Add", self.op("Cast", words, to=TensorProto.FLOAT), positions_used)
        self.windows_shape = self.op("Shape", summed)
        return self.rows(self.normalised(summed, "embeddings"))

    def rows(self, windows: str) -> str:
        return self.op("Reshape", windows, np.array([-1, self.width]))

    def attention(self, hidden: str, name: str) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        projected = [
            self.op("Reshape", one, self.windows_shape) for one in self.balanced_linears(hidden, *parts)
        ]
        bias = np.concatenate([self.weight(f"{part}.bias") for part in parts])
        heads = self.config.get("num_attention_heads") or self.config["n_heads"]
        return self.rows(
            self.op("MultiHeadAttention", *projected, bias, "lengths", domain=_CONTRIB, num_heads=heads)
        )

    def residual(self, inner: str, skipped: str, name: str) -> str:
        # These three operators are several times faster than the fused SkipLayerNormalization.
        projected = self.linear(inner, self.weight(f"{name}.dense.weight").T)
        projected = self.op("Add", projected, self.weight(f"{name}.dense.bias"))
        return self.normalised(self.op("Add", projected, skipped), name)

    def normalised(self, hidden: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", hidden, scale, shift, epsilon=self.epsilon)

    def quantised(self, rows: str) -> tuple[str, str]:
        """The rows as bytes centred on 128, and each row's scale."""
        axis = np.array([1])
        peak = self.op(
            "Max", self.op("ReduceMax", rows, axis), self.op("Neg", self.op("ReduceMin", rows, axis))
        )
        scales = self.op(
            "Mul", self.op("Add", peak, np.array(1e-9, np.float32)), np.array(1 / 127, np.float32)
        )
        flat = self.op("Reshape", scales, np.array([-1]))
        centre = self.op("Expand", np.array(128, np.uint8), self.op("Shape", flat))
        return self.op("QuantizeLinear", rows, flat, centre, axis=0), scales

    def balanced_linears(self, rows: str, *names: str) -> list[str]:
        """RoBERTa has a few huge channels, which would leave the rest no bits. Its weights share the load.

        This is SmoothQuant (Xiao et al., 2023), on root mean squares.
        """
        weights = [self.weight(f"{name}.weight").T for name in names]
        if self.is_roberta and self.rounding is None:
            self.nodes.append(helper.make_node("Identity", [rows], [names[0]]))
            self.measured.append(names[0])
        elif self.is_roberta and self.rounding:
            weight_spreads = np.sqrt(np.square(np.hstack(weights)).mean(axis=1))
            shift = np.sqrt((self.rounding.spreads[names[0]] + 1e-3) / (weight_spreads + 1e-4))
            rows, weights = self.op("Mul", rows, 1 / shift), [one * shift[:, None] for one in weights]
        return [self.linear(rows, one) for one in weights]

    def linear(self, rows: str, weights: np.ndarray) -> str:
        """`weights` is [inputs, outputs]. The bias is left to the next operator, which fuses it."""
        if self.rounding is None:
            return self.op("MatMul", rows, np.ascontiguousarray(weights))
        steps = np.abs(weights).max(axis=0).clip(1e-9) / self.rounding.largest_weight
        integers = np.ascontiguousarray(np.rint(weights / steps).astype(np.int8))
        if rows not in self.quantised_rows:
            self.quantised_rows[rows] = self.quantised(rows)
        rows, scales = self.quantised_rows[rows]
        one, centre = np.array(1, np.float32), np.array(128, np.uint8)
        product = self.op("MatMulIntegerToFloat", rows, integers, one, steps, centre, domain=_CONTRIB)
        return self.op("Mul", product, scales)


def saturation_probe() -> bytes:
    """A graph that multiplies the bytes `rows` [n, 64] by the largest int8 weights."""
    column = numpy_helper.from_array(np.full((64, 16), 127, np.int8), "weights")
    return _serialised(
        [helper.make_node("MatMulInteger", ["rows", "weights"], ["sums"])],
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, ["n", 64])],
        [helper.make_tensor_value_info("sums", TensorProto.INT32, ["n", 16])],
        [column],
    )


def _serialised(
    nodes: list[onnx.NodeProto],
    inputs: list[onnx.ValueInfoProto],
    outputs: list[onnx.ValueInfoProto],
    constants: list[TensorProto],
) -> bytes:
    graph = helper.make_graph(nodes, "gritner", inputs, outputs, constants)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()


def _bert_name(name: str) -> str:
    name = re.sub(r"^(bert|roberta|distilbert)\.", "", name)
    for theirs, ours in (_DISTILBERT_NAMES | _OLD_NAMES).items():
        name = name.replace(theirs, ours)
    return name
