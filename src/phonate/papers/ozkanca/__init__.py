"""Ozkanca et al. 2019: low mood in people with Parkinson's disease."""
