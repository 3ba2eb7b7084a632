"""Finding the period of a voice, frame by frame and cycle by cycle."""
