"""Timing the parsers, beside spaCy where that is installed."""
