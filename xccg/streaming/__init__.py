"""Parsing any amount of input: its sources, its chunks, and output that can be resumed."""
