"""GeMAPS, eGeMAPS and AVEC 2013."""
