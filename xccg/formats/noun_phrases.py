"""Coordinating bare nouns as noun phrases, which changes no lexical category or dependency."""

from typing import NamedTuple

from xccg.grammar.category import Atom, Conjunct, is_punctuation
from xccg.grammar.combinators import CONJ
from xccg.grammar.derivation import Derivation, Node, fold

_N, _NP = Atom("N"), Atom("NP")
NOUN_CONJUNCT = Conjunct(_N)
"""A derivation without this category has nothing to change."""
_LIFTED = {_N: _NP, NOUN_CONJUNCT: Conjunct(_NP)}


class _Versions(NamedTuple):
    own: Derivation
    lifted: Derivation | None = None
    """For a coordination of nouns, or its right part, the same with NP in place of N."""


def _lifted(child: _Versions) -> Derivation | None:
    category = child.own.category
    if category == _N:
        return child.lifted or Node(_NP, (child.own,))
    return child.own if category == CONJ or is_punctuation(category) else child.lifted


def _rebuild(node: Node, children: list[_Versions]) -> _Versions:
    if node.category == _NP and node.child_categories == (_N,) and children[0].lifted:
        return _Versions(children[0].lifted)
    own = Node(node.category, tuple(child.own for child in children))
    coordinates = isinstance(node.category, Conjunct) or any(child.lifted for child in children)
    if node.category in _LIFTED and coordinates and len(children) == 2:
        left, right = map(_lifted, children)
        if left and right:
            return _Versions(own, Node(_LIFTED[node.category], (left, right)))
    return _Versions(own)


def with_coordinated_noun_phrases(derivation: Derivation) -> Derivation:
    """Turns each NP that is just `N conj N` into `NP conj NP`.

    Otherwise a consumer would take *Kim and Lee* for one person who has both names.
    """
    return fold(derivation, lambda _, leaf: _Versions(leaf), _rebuild).own
