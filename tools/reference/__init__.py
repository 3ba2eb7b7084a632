"""The pages of docs/reference, written from the docstrings and from the command line's own definitions."""
