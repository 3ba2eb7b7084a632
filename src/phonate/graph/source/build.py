"""Tracing the array code into ONNX."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import ndonnx as ndx
from ndonnx import Array
from onnx import GraphProto, NodeProto

from phonate.graph.source.channels import microphone
from phonate.graph.source.measures import measures
from phonate.graph.source.room import room
from phonate.graph.source.utterances.speech import speech
from phonate.graph.source.utterances.syllables import syllables
from phonate.graph.source.voice import voice, voice_features

_INPUTS: dict[str, tuple[tuple[str, ...], Any]] = {
    "samples": (("samples",), ndx.float32),
    "band": (("band",), ndx.float32),
    "hum": (("hum",), ndx.float32),
    "f0_hz": (("frames",), ndx.float32),
    "weights": (("frames",), ndx.float32),
    "rate": ((), ndx.int64),
    "room_dbfs": ((), ndx.float32),
    "room_too_loud": ((), ndx.float32),
}
GRAPHS: dict[str, Callable[..., dict[str, Array]]] = {
    "voice": voice,
    "voice_features": voice_features,
    "room": room,
    "microphone": microphone,
    "measures": measures,
    "syllables": syllables,
    "speech": speech,
}


def build(name: str) -> bytes:
    """The graph whose inputs are the parameters of the function of this name."""
    inputs = {
        parameter: ndx.argument(shape=_INPUTS[parameter][0], dtype=_INPUTS[parameter][1])
        for parameter in signature(GRAPHS[name]).parameters
    }
    model = ndx.build(inputs, GRAPHS[name](**inputs))
    _merge_repeats(model.graph)
    return bytes(model.SerializeToString())


def _merge_repeats(graph: GraphProto) -> None:
    """Keep one of each constant and of each computation, which halves the time that the graph takes to load."""
    outputs = {output.name for output in graph.output}
    first: dict[tuple[Any, ...], NodeProto] = {}
    renamed: dict[str, str] = {}
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        attributes = (attribute.SerializeToString() for attribute in node.attribute)
        earlier = first.setdefault(
            (node.op_type, *node.input, *attributes, *outputs.intersection(node.output)), node
        )
        renamed.update(zip(node.output, earlier.output, strict=True))
    nodes = list(first.values())
    del graph.node[:]
    graph.node.extend(nodes)
