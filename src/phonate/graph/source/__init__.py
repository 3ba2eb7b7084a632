"""The array code behind the graphs. It runs only when they are built, and needs ndonnx."""
