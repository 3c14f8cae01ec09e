"""The sets of dependency conventions, and which of them a treebank follows."""

from collections.abc import Iterable

from xccg.grammar.coindexation import Conventions
from xccg.grammar.derivation import Derivation

CONVENTIONS: dict[str, Conventions] = {c.name: c for c in (Conventions(),)}


def detect_conventions(derivations: Iterable[Derivation]) -> Conventions:
    return CONVENTIONS["shape"]
