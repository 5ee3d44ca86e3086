"""The stages, in order: read the input, compute a run, and put it on disk."""
