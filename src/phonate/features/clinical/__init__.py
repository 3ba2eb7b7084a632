"""The measures that a voice clinic knows."""
