"""The feature sets of syllable repetition and of speech, which their graphs compute."""
