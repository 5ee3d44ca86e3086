"""The run on disk: write, publish, load."""
