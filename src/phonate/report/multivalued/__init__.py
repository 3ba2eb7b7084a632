"""The findings, verdict and report for a score or for groups. `score` and `groups` hold the words of each."""
