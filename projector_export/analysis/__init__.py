"""Neighbours, layouts and scores of the shown points."""
