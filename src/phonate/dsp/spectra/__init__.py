"""Spectra, and what is read from them: bands, cepstra, shape and resonances."""
