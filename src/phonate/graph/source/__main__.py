"""Rebuild the .onnx files after a change to the array code."""

from phonate.graph.run import graph_path
from phonate.graph.source.build import GRAPHS, build

for name in GRAPHS:
    graph_path(name).write_bytes(build(name))
