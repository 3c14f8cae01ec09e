"""Training sentences made from gold derivations in CCGbank's grammar."""

from xccg.treebank.augmentation.hyphens import join_hyphens
from xccg.treebank.augmentation.sentences import constructions, questions

__all__ = ["constructions", "join_hyphens", "questions"]
