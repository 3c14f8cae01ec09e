"""Synthetic training sentences, built from gold derivations in CCGbank's grammar."""

from xccg.treebank.augmentation.hyphens import join_hyphens
from xccg.treebank.augmentation.sentences import constructions, questions, restyled, variations
from xccg.treebank.augmentation.stock import Stock

__all__ = ["Stock", "constructions", "join_hyphens", "questions", "restyled", "variations"]
