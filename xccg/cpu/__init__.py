"""Numba loops that parse as the JAX code does, and the choice of whether they may run."""
