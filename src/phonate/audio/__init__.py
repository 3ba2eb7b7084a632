"""Decoding, trimming and quality."""
