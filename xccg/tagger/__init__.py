"""The POS tagger and the supertagger."""
