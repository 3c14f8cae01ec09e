"""The Compositional Vector Grammar: a PCFG proposes trees, and a recursive network picks one."""
