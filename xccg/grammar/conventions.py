"""The sets of dependency conventions, and which of them a treebank follows."""

import functools
import itertools
from collections.abc import Iterable

from xccg.grammar.category import Category, Conjunct, atoms
from xccg.grammar.ccgbank import CCGbankConventions
from xccg.grammar.coindexation import Conventions
from xccg.grammar.derivation import Derivation, postorder

CONVENTIONS: dict[str, Conventions] = {c.name: c for c in (Conventions(), CCGbankConventions())}
SAMPLE = 200
"""How many sentences detection looks at."""


@functools.lru_cache(maxsize=1 << 14)
def _is_ccgbank_only(category: Category) -> bool:
    is_marked = any(atom.feature or atom.name in ("N", "PP") for atom in atoms(category))
    return is_marked or isinstance(category, Conjunct)


def conventions_for(sentences: Iterable[Iterable[Category]]) -> Conventions:
    """The conventions that most sentences point to, given the categories of each.

    Only CCGbank's grammar has features, N, PP or `[conj]`, and it has no clause without a feature.
    A bare noun phrase points to neither, and a tie goes to `shape`.
    """
    lead = 0
    for sentence in itertools.islice(sentences, SAMPLE):
        categories = set(sentence)
        if any(map(_is_ccgbank_only, categories)):
            lead += 1
        elif any(atom.text == "S" for c in categories for atom in atoms(c)):
            lead -= 1
    return CONVENTIONS["ccgbank" if lead > 0 else "shape"]


def detect_conventions(derivations: Iterable[Derivation]) -> Conventions:
    return conventions_for((node.category for node in postorder(d)) for d in derivations)
