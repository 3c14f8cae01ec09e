"""New sentences from the subjects and predicates of a treebank in CCGbank's grammar.

Edited text has few of two kinds that people often give a parser: clauses whose subject ends in a
verb (*the song that he sang went on*), and terse ones (*dog chases ball*).
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from xccg.grammar.category import parse_category
from xccg.grammar.derivation import Derivation, Leaf, Node, fold, leaves, postorder

NP, N, CLAUSE, PREDICATE = map(parse_category, ("NP", "N", "S[dcl]", "S[dcl]\\NP"))
STOP = Leaf(parse_category("."), ".", ".")
_ARTICLES = {"a", "an", "the"}
_AUXILIARIES = {"is", "are", "was", "were", "am", "has", "have", "had", "do", "does", "did"}
_AGREEING = {"NN": ("VBZ", "VBD"), "NNS": ("VBP", "VBD")}
_PLAIN_TAGS = {"DT", "JJ", "NN", "NNS", "IN", "RB", "RP", "TO", "VB", "VBD", "VBP", "VBZ"}


def _head(node: Derivation) -> Leaf:
    """The last noun of a noun phrase's core, or the first word of anything else."""
    while isinstance(node, Node):
        nominal = [child for child in node.children if child.category in (NP, N)]
        node = nominal[0] if nominal and node.category in (NP, N) else node.children[0]
    return node


def respell(derivation: Derivation, spell: Callable[[int, str], str]) -> Derivation:
    """The same derivation, with each word as `spell` gives it for its position."""

    def respelt(index: int, leaf: Leaf) -> Derivation:
        return Leaf(leaf.category, spell(index, leaf.word), leaf.pos)

    return fold(derivation, respelt, lambda node, children: Node(node.category, tuple(children)))


def _without_articles(derivation: Derivation) -> Derivation:
    def rebuild(node: Node, children: list[Derivation]) -> Derivation:
        first, last = children[0], children[-1]
        article = isinstance(first, Leaf) and first.word.lower() in _ARTICLES
        if article and node.category == NP and last.category == N:
            return Node(NP, (last,))
        return Node(node.category, tuple(children))

    return fold(derivation, lambda _, leaf: leaf, rebuild)


class Phrases:
    """The short subjects and predicates of some derivations, each by the tag of its head."""

    def __init__(self, derivations: Iterable[Derivation]) -> None:
        found: dict[tuple[str, str], dict[Derivation, None]] = defaultdict(dict)
        for derivation in derivations:
            for node in postorder(derivation):
                if node.category in (NP, PREDICATE):
                    for kind in self._kinds(node):
                        found[kind, _head(node).pos][node] = None
        self._found = {key: list(nodes) for key, nodes in found.items()}

    @staticmethod
    def _kinds(node: Derivation) -> Iterator[str]:
        words = leaves(node)
        if len(words) > 9 or not all(leaf.word.isalpha() for leaf in words):
            return
        plain = all(leaf.pos in _PLAIN_TAGS for leaf in words)
        if node.category == NP:
            finite = any(leaf.pos in ("VBD", "VBP", "VBZ", "MD") for leaf in words)
            if finite and words[-1].pos.startswith("VB"):
                yield "verbal subject"
            elif plain and (len(words) <= 3 and not finite):
                yield "subject"
        elif words[0].word.lower() not in _AUXILIARIES and len(words) <= 5:
            yield "predicate"
            if plain:
                yield "plain predicate"

    def clause(self, subject: str, predicate: str, rng: random.Random) -> Derivation | None:
        noun = rng.choice(["NN", "NN", "NNS"])
        verb = rng.choice(_AGREEING[noun])
        parts = self._found.get((subject, noun)), self._found.get((predicate, verb))
        return Node(CLAUSE, tuple(rng.choice(p) for p in parts if p)) if all(parts) else None


def _as_sentence(clause: Derivation) -> Derivation:
    clause = respell(clause, lambda i, word: word if i else word[0].upper() + word[1:])
    return Node(CLAUSE, (clause, STOP))


def variations(derivations: Iterable[Derivation], count: int, seed: int) -> Iterator[Derivation]:
    """Up to `count` sentences: a third with a subject that ends in a verb, and the rest terse.

    Half of the terse ones have no capital and no stop.
    """
    phrases, rng = Phrases(derivations), random.Random(seed)
    for index in range(count):
        if index % 3:
            if clause := phrases.clause("subject", "plain predicate", rng):
                clause = respell(_without_articles(clause), lambda _, word: word.lower())
                yield clause if index % 3 == 1 else _as_sentence(clause)
        elif clause := phrases.clause("verbal subject", "predicate", rng):
            yield _as_sentence(clause)
