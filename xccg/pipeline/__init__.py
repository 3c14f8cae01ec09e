"""Configs, training stages and model directories."""
