"""The standard sets' columns, which a table or a cached run needs without loading Numba."""
