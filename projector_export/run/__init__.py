"""A run: its table of items, its storage, and the questions that it answers."""
