"""The evaluation of outcomes with more than two values. `score` and `groups` hold what is particular to each."""
