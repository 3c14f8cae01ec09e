"""Derivations drawn as the literature draws them: words on top, and a line for each rule."""
