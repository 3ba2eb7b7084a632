"""Pretrained speech encoders as feature sets. They need the extra `encoders`."""
