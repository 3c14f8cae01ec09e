"""Hypothesis strategies for categories and derivations."""

from hypothesis import strategies as st

from xccg.grammar.category import Atom, Conjunct, Functor
from xccg.grammar.derivation import Leaf, Node

atoms = st.sampled_from(
    [Atom(name) for name in ("S", "NP", "N", "PP", "conj", "LRB")]
    + [Atom("S", "dcl"), Atom("S", "to"), Atom("S", "adj"), Atom("NP", "nb"), Atom("NP", "expl")]
)
plain_categories = st.recursive(
    atoms, lambda inner: st.builds(Functor, inner, st.sampled_from("/\\|"), inner), max_leaves=6
)
categories = plain_categories | plain_categories.map(Conjunct) | st.sampled_from(",.;:").map(Atom)

words = st.text("ab9é語'_#|<>(){}\\/-\u00a0", min_size=1, max_size=5)
derivations = st.recursive(
    st.builds(Leaf, categories, words, st.sampled_from(["NN", ",", "PRP$", "-LRB-", "#"])),
    lambda inner: st.builds(Node, categories, st.lists(inner, min_size=1, max_size=2).map(tuple)),
    max_leaves=6,
)
"""Well-formed trees whose nodes need follow no rule."""
