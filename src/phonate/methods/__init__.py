"""Estimators, the catalogue of methods and their export to ONNX."""
