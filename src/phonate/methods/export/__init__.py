"""From fitted estimators to ONNX."""
