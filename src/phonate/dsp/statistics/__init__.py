"""Smoothing contours, and summing them up in numbers."""
