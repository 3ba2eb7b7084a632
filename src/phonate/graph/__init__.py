"""The take finder, the gate and the default features, as ONNX graphs that Python and the phone both run.

`source/` is the array code. `python -m phonate.graph.source` turns it into the .onnx files beside this one.
"""
