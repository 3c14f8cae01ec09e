"""From a derivation to a formula, and from formulas to a proof, in plain Python."""
