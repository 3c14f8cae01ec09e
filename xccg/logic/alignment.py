"""Choosing among each sentence's parses, so that a phrase which two share is parsed alike."""

from collections import Counter
from collections.abc import Sequence

from xccg.grammar.category import featureless
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, leaves

DISAGREEMENT = 2.0
"""What each difference from another sentence's parse costs, in the units of a parse's score."""
NOT_A_CLAUSE = 20.0
"""What it costs a parse to be other than a sentence."""

_Choice = tuple[tuple[str, ...], object]
"""Some words, and what a parse made of them."""


def _choices(derivation: Derivation) -> set[_Choice]:
    """Each word's category, and each pair of head words that a rule joins."""
    found: set[_Choice] = set()

    def leaf(_: int, leaf: Leaf) -> str:
        found.add(((word := leaf.word.lower(),), featureless(leaf.category)))
        return word

    def node(node: Node, heads: list[str]) -> str:
        found.add((tuple(heads), None) if len(heads) == 2 else ((), None))
        return heads[node.head if len(heads) == 2 else 0]

    fold(derivation, leaf, node)
    return found


def _same_tags(derivations: list[Derivation]) -> list[Derivation]:
    """Gives a word that has one category in several places its commonest tag there."""
    tags: dict[object, Counter[str]] = {}
    for derivation in derivations:
        for leaf in leaves(derivation):
            tags.setdefault((leaf.word.lower(), leaf.category), Counter())[leaf.pos] += 1
    if all(len(own) == 1 for own in tags.values()):
        return derivations

    def retag(_: int, leaf: Leaf) -> Derivation:
        [(tag, _)] = tags[leaf.word.lower(), leaf.category].most_common(1)
        return Leaf(leaf.category, leaf.word, tag)

    return [fold(d, retag, lambda n, parts: Node(n.category, tuple(parts))) for d in derivations]


def align(lists: Sequence[Sequence[Sentence]]) -> list[Derivation]:
    """One derivation from each n-best list: those that score best, less their disagreements.

    Each parse of the last sentence is tried, with the parse of each other that suits it best.
    """
    words = [{leaf.word.lower() for leaf in leaves(parses[0].derivation)} for parses in lists]
    options = [
        [
            (
                (p.score or 0) - NOT_A_CLAUSE * (not p.derivation.category.text.startswith("S[")),
                _choices(p.derivation),
                p.derivation,
            )
            for p in parses
        ]
        for parses in lists
    ]
    best: tuple[float, list[Derivation]] | None = None
    for total, last, derivation in options[-1]:
        chosen = []
        for own, parses in zip(words, options[:-1], strict=False):
            shared = own & words[-1]
            scores = [
                score - DISAGREEMENT * sum(shared.issuperset(pair) for pair, _ in choices ^ last)
                for score, choices, _ in parses
            ]
            total += max(scores)
            chosen.append(parses[scores.index(max(scores))][2])
        if best is None or total > best[0]:
            best = total, [*chosen, derivation]
    assert best
    return _same_tags(best[1])
