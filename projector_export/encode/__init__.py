"""Texts and pictures become vectors, through a pretrained model."""
