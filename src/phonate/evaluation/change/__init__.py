"""Reliability over visits, and whether a person has changed by more than the noise."""
