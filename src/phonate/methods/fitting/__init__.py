"""How any estimator is fitted here: by person, tuned in inner folds, then calibrated."""
