"""Turns a BERT model's published weights into an 8-bit ONNX network, a quarter of their size and far quicker to run."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

_RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
_IR_VERSION, _OPSET = 8, 17
_LARGEST_WEIGHT = 63  # with 127, the sums of products overflow on processors without VNNI


def convert(config_file: Path, weights_file: Path) -> bytes:
    config = json.loads(config_file.read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError("it has no ONNX file, and is no BERT model")
    with safe_open(weights_file, "numpy") as weights:  # type: ignore[no-untyped-call, unused-ignore]
        is_judge = "BertForSequenceClassification" in config.get("architectures", ())  # it scores a pair of texts
        network = _Network(weights, config, "bert." * is_judge)
        inputs = ["input_ids", *["token_type_ids"] * is_judge]
        state = network.embedded(*inputs)
        for number in range(config["num_hidden_layers"]):
            state = network.layer(state, f"encoder.layer.{number}")
        state = network.judged(state) if is_judge else state
    shape: list[str | int] = ["texts", 1] if is_judge else ["texts", "tokens", config["hidden_size"]]
    graph = helper.make_graph(
        network.nodes,
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"]) for name in inputs],
        [helper.make_tensor_value_info(state, TensorProto.FLOAT, shape)],
        network.constants,
    )
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString())


class _Network:
    """Each method adds nodes and returns the name of their result. There is no mask, since nothing is padded."""

    def __init__(self, weights: Any, config: dict[str, Any], prefix: str) -> None:
        self._weights, self._config, self._prefix = weights, config, prefix
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def _weight(self, name: str) -> Any:
        return self._weights.get_tensor(name if name.startswith("classifier") else self._prefix + name)

    def embedded(self, ids: str, types: str | None = None) -> str:
        table, scales = _in_bytes(self._weight("embeddings.word_embeddings.weight"), 127)
        words = self._node("Cast", self._node("Gather", table, ids), to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", scales[:, None], ids))
        places = self._weight("embeddings.position_embeddings.weight")
        kinds = self._weight("embeddings.token_type_embeddings.weight")
        if types:
            words = self._node("Add", words, self._node("Gather", kinds, types))
        else:
            places = places + kinds[0]
        first = self._node("Slice", places, np.zeros(1, np.int64), self._node("Shape", ids, start=1))
        return self._normal_sum(words, first, "embeddings")

    def layer(self, state: str, name: str) -> str:
        parts = [self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        state = self._normal_sum(state, attended, f"{name}.attention.output")
        inner = self._node("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normal_sum(state, self._dense(inner, f"{name}.output.dense"), f"{name}.output")

    def judged(self, state: str) -> str:
        opening = self._node("Gather", state, np.array(0, np.int64), axis=1)
        return self._dense(self._node("Tanh", self._dense(opening, "pooler.dense")), "classifier")

    def _dense(self, state: str, name: str) -> str:
        rows, scales = _in_bytes(self._weight(f"{name}.weight"), _LARGEST_WEIGHT)
        bias = self._weight(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", state, rows.T, scales, "", bias, domain=_RUNTIME)

    def _normal_sum(self, one: str, other: str, name: str) -> str:
        scale, bias = self._weight(f"{name}.LayerNorm.weight"), self._weight(f"{name}.LayerNorm.bias")
        total = self._node("Add", one, other)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _node(self, operator: str, *given: str | NDArray[Any], **attributes: Any) -> str:
        inputs, result = [], f"result{len(self.nodes)}"
        for each in given:
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(each, f"constant{len(self.constants)}"))
            inputs.append(each if isinstance(each, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result


def _in_bytes(rows: NDArray[Any], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as small whole numbers, and what to multiply it by."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12).astype(np.float32) / largest
    scaled = rows / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales
