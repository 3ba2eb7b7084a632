"""The mPower study's export, read into a cohort table."""
