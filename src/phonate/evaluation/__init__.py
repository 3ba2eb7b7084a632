"""Folds, metrics, intervals and the audit: arrays in, results out."""
