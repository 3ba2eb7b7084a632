"""Classifiers of one matrix."""
