"""Tests of the Compare tab."""
