"""Singh & Xu 2020: detecting Parkinson's disease."""
