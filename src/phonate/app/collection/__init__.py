"""Collecting a cohort: the protocol, the store, and the pages of participants and of the researcher."""
