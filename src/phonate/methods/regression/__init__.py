"""The estimators for a score and for groups, which fit one column of targets or several by least squares."""
