"""Simulated voices, cohorts and mPower exports, whose truth is known."""
