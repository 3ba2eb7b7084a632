"""The graphs for the tasks that are made of syllables: repetition and speech."""
