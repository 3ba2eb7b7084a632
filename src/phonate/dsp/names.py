"""What the kernels' results are called. They stand apart so that naming a column does not load Numba."""

ROLL_OFF_SHARES = (0.25, 0.5, 0.75, 0.9)

MOMENTS = ("amean", "stddevNorm", "flatness", "posamean", "rqmean", "stddev", "skewness", "kurtosis")
PEAKS = ("meanPeakDist", "peakDistStddev", "peakRangeRel", "peakMeanRel", "minRangeRel")
SLOPES = ("meanRisingSlope", "stddevRisingSlope", "meanFallingSlope", "stddevFallingSlope")
SEGMENTS = ("meanSegLen", "maxSegLen", "minSegLen", "segLenStddev")
REGRESSIONS = ("linregc1", "linregerrA", "qregc1", "qregerrA")
TIMES = ("upleveltime25", "upleveltime50", "upleveltime90", "risetime")
PREDICTION = ("lpgain", "lpc0", "lpc1", "lpc2", "lpc3", "lpc4")
