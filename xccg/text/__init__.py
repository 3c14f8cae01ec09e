"""Tokenising, vocabularies and word vectors."""
