"""Errors, atomic writes, progress and the worker pool."""
