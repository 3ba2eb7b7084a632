"""The sets that the voice graph computes, and that therefore also run on a phone."""
