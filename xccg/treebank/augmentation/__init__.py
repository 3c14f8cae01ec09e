"""Training sentences made from gold derivations in CCGbank's grammar."""

from xccg.treebank.augmentation.hyphens import join_hyphens

__all__ = ["join_hyphens"]
