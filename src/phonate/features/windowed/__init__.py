"""Sets with a value for each moment of a fixed window, as Singh & Xu used."""
