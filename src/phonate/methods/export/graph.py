"""A small builder of ONNX graphs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

_OPSETS = {"": 17, "ai.onnx.ml": 3}
_IR_VERSION = 8

Port = tuple[type[np.generic], Sequence[int | str]]  # a tensor's type and shape


class Graph:
    """Collects nodes. Values are passed around by name, and an array given as an input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | ArrayLike, domain: str = "", **attributes: Any) -> str:
        """Append a node, and return its output's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def cast(self, value: str | ArrayLike, to: type[np.generic]) -> str:
        return self.add("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(to)))

    def serialised(self, inputs: Mapping[str, Port], outputs: Mapping[str, tuple[str, Port]]) -> bytes:
        """`outputs` maps each public name to the value that it stands for."""
        renames = [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes, *renames],
            "phonate",
            [_declared(name, port) for name, port in inputs.items()],
            [_declared(name, port) for name, (_, port) in outputs.items()],
            self._constants,
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()

    def _constant(self, value: ArrayLike) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _declared(name: str, port: Port) -> Any:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(port[0])), port[1])
