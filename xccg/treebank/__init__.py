"""Corpora, their splits, and conversion between treebanks."""
