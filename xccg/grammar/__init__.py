"""Categories, combinators, derivations and dependencies."""
