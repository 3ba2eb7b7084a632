"""Figures and templates."""
