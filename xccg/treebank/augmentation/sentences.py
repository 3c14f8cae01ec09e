"""Draws sentences of each kind in its share, and spells them as sentences."""

from collections.abc import Callable, Iterable, Iterator

from xccg.grammar.category import target
from xccg.grammar.derivation import Derivation, Leaf, Node, fold, leaves, postorder
from xccg.treebank.augmentation import (
    clause_questions,
    clusters,
    coordination,
    copular_questions,
    relatives,
)
from xccg.treebank.augmentation.building import modified, word
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.conversion.rules import rule_name

Kind = Callable[[Stock], Derivation | None]
PATIENCE = 3000
"""After this many draws without a new sentence, a kind is used up. A tiny stock gets fewer."""

QUESTIONS: dict[Kind, float] = {
    clause_questions.subject: 17,
    clause_questions.direct_object: 12,
    clause_questions.passive_object: 3,
    clause_questions.stranded: 7,
    clause_questions.pied_piped: 3,
    clause_questions.adverbial: 9,
    clause_questions.circumstance: 5,
    clause_questions.degree: 1,
    clause_questions.polar: 6,
    clause_questions.long_distance: 4,
    copular_questions.description: 14,
    copular_questions.definition: 5,
    copular_questions.name: 6,
    copular_questions.predicative: 2,
    copular_questions.attribute: 2,
    copular_questions.location: 2,
    copular_questions.request: 2,
}
"""Each kind with its share in a hundred."""
CONSTRUCTIONS: dict[Kind, float] = {
    coordination.right_node_raising: 16,
    coordination.shared_object: 7,
    clusters.double_objects: 6,
    clusters.objects_and_obliques: 6,
    clusters.objects_and_adjuncts: 6,
    relatives.object_relative: 12,
    relatives.bare_relative: 9,
    relatives.free_relative: 7,
    relatives.embedded_object: 6,
    relatives.embedded_subject: 4,
    relatives.across_the_board: 5,
    relatives.pied_piping: 4,
    relatives.indirect_question: 5,
    relatives.tough_movement: 4,
    relatives.topicalisation: 3,
}


def _spelt(stock: Stock, sentence: Derivation) -> Derivation:
    """With a capital and a stop, and without the capitals of the sentences it came from."""

    def spell(index: int, leaf: Leaf) -> Derivation:
        text, small = leaf.word, leaf.word.lower()
        seen, seen_small = (
            stock.lexicon.tagged[text, leaf.pos],
            stock.lexicon.tagged[small, leaf.pos],
        )
        proper = leaf.pos.startswith("NNP") or text == "I" or seen > seen_small
        if not proper and (text.istitle() or seen_small):
            text = small
        if not index:
            text = text[0].upper() + text[1:]
        return Leaf(leaf.category, text, leaf.pos)

    sentence = fold(sentence, spell, lambda node, children: Node(node.category, tuple(children)))
    stop = "?" if target(sentence.category).feature in ("q", "wq") else "."
    return modified(sentence, word(".", stop, "."))


def _follows_rules(sentence: Derivation) -> bool:
    """A treebank from elsewhere may have rules that the converter lacks."""
    nodes = (node for node in postorder(sentence) if isinstance(node, Node))
    return all(rule_name(node.category, *node.child_categories) for node in nodes)


def draw(stock: Stock, kinds: dict[Kind, float], count: int, longest: int) -> Iterator[Derivation]:
    """Up to `count` different sentences of at most `longest` words."""
    shares = dict(kinds) if stock.clauses and stock.phrases else {}
    patience = min(PATIENCE, 25 * len(stock.clauses))
    seen: set[str] = set()
    while shares and len(seen) < count:
        kind = stock.rng.choices(list(shares), list(shares.values()))[0]
        for sentence in filter(None, (kind(stock) for _ in range(patience))):
            words = [leaf.word.lower() for leaf in leaves(sentence)]
            text = " ".join(words)
            if 3 <= len(words) <= longest and text not in seen and _follows_rules(sentence):
                seen.add(text)
                yield _spelt(stock, sentence)
                break
        else:
            del shares[kind]


def questions(derivations: Iterable[Derivation], count: int, seed: int) -> Iterator[Derivation]:
    """Up to `count` questions about the clauses and noun phrases of some derivations."""
    return draw(Stock(derivations, seed), QUESTIONS, count, longest=14)


def constructions(derivations: Iterable[Derivation], count: int, seed: int) -> Iterator[Derivation]:
    """Up to `count` statements with extraction, or with coordination of non-constituents."""
    return draw(Stock(derivations, seed), CONSTRUCTIONS, count, longest=20)
