"""Scores for parses, and their significance."""
