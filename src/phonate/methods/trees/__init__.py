"""Decision trees, and the two ways of combining them that `auto` uses."""
