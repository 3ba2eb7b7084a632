"""Steps before the classifier: extraction, scaling and selection."""
