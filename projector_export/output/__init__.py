"""Files made from a run: pictures and tables."""
