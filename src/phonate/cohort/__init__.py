"""Tables to people, outcomes, covariates and recordings; the mPower export; public data sets."""
