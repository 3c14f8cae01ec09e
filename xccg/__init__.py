"""Neural CCG and constituency parsing in JAX."""
