"""Batching, the training loop and checkpoints, for any model."""
