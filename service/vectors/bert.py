"""Turn a BERT model's published weights into an 8-bit ONNX network, without PyTorch.

The network is the encoder of Devlin et al. (2019), for one unpadded text at a time: token ids in, a vector for each
token out. Each weight matrix is stored as `scale * int8`, with one scale for each output, which makes the network a
quarter of the size and about twice as fast.

Conversion changes the vectors little. For all-MiniLM-L6-v2, on 34 paragraphs of prose, their cosine with those of the
full-precision network was 0.992 on average and 0.988 at least. The published 8-bit file had 0.991 and 0.987.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

_RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators, each of which does a whole step of a transformer."""
# Fixed, so that every version of `onnx` writes the same file: a classifier knows its encoder by its checksum.
_IR_VERSION = 8
_OPSETS = {"": 17, _RUNTIME: 1}
# With the full 127, the fast 8-bit product can overflow, and ONNX Runtime takes one that is a third slower.
_LARGEST = 63
_ARCHITECTURE = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


def convert(weights: Path, config: Mapping[str, Any]) -> bytes:
    """Return the ONNX file for a `model.safetensors` and the contents of its `config.json`."""
    for setting, wanted in _ARCHITECTURE.items():
        if config.get(setting, wanted) != wanted:
            raise ValueError(f"it has no ONNX file, and its {setting} is {config[setting]}, not {wanted}")
    with safe_open(weights, framework="numpy") as tensors:
        bert = _Bert(tensors, config)
        hidden = bert.embed("input_ids")
        for depth in range(config["num_hidden_layers"]):
            hidden = bert.layer(hidden, f"encoder.layer.{depth}")
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    vectors = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    graph = helper.make_graph(bert.nodes, "bert", [ids], [vectors], bert.constants)
    opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
    network: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
    return network


def quantise(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return whole numbers from -63 to 63, and the scale of each row that brings them closest to `rows`.

    >>> whole, scales = quantise(np.array([[-126, 100, 3.2]], np.float32))
    >>> whole.tolist(), scales.tolist()
    ([[-63, 50, 2]], [2.0])
    """
    largest = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    scales = np.where(largest > 0, largest / _LARGEST, 1).astype(np.float32)
    scaled = rows / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class _Bert:
    """A graph in the making. Each method adds operators, and returns the name of their result."""

    def __init__(self, tensors: Any, config: Mapping[str, Any]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._tensors = tensors
        self._config = config

    def embed(self, ids: str) -> str:
        whole, scales = quantise(self._weight("embeddings.word_embeddings.weight"))
        words = self._add("Cast", self._add("Gather", self._constant(whole), ids), to=TensorProto.FLOAT)
        words = self._add("Mul", words, self._add("Gather", self._constant(scales[:, None]), ids))
        first_segment = self._weight("embeddings.token_type_embeddings.weight")[0]
        positions = self._constant(self._weight("embeddings.position_embeddings.weight") + first_segment)
        length = self._add("Shape", ids, start=1)
        positions = self._add("Slice", positions, self._constant(np.zeros(1, np.int64)), length)
        return self._add_and_normalise(words, positions, "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        projections = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._add("MultiHeadAttention", *projections, domain=_RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output")
        inner = self._add("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_normalise(self._dense(inner, f"{name}.output.dense"), hidden, f"{name}.output")

    def _dense(self, hidden: str, name: str) -> str:
        whole, scales = quantise(self._weight(f"{name}.weight"))

        weights, scale = self._constant(whole.T), self._constant(scales)
        bias = self._constant(self._weight(f"{name}.bias"))
        no_zero_point = ""
        return self._add("DynamicQuantizeMatMul", hidden, weights, scale, no_zero_point, bias, domain=_RUNTIME)

    def _add_and_normalise(self, hidden: str, residual: str, name: str) -> str:
        gain, bias = (self._constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        total = self._add("Add", hidden, residual)
        return self._add("LayerNormalization", total, gain, bias, epsilon=self._config["layer_norm_eps"])

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(values, name))
        return name

    def _weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._tensors.get_tensor(name), np.float32)
