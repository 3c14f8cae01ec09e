"""Beam search and k-best losses, for any transition system."""
