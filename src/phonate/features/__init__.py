"""The feature sets, over shared analyses, and the batch runner."""
