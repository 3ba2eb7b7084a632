"""The model file and screening."""
