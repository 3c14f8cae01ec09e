"""Small seeded treebanks."""

import random

from xccg.constituency.treebank import words_of
from xccg.cvg.binarisation import Annotation, binarise
from xccg.cvg.pcfg import Derivation, Pcfg, count, symbols_of
from xccg.experiments.transfer import Pair, gold_tree
from xccg.grammar.tree import Tree

TOOLS = ["fork", "spoon", "knife"]
FOODS = ["pork", "meat", "sauce"]
ANNOTATED = Annotation()
BARE = Annotation(parent=False, siblings=0, splits=False)


def meals(size: int, seed: int = 0) -> list[Tree]:
    """Tools attach to the verb and foods to the noun, so only the words tell the two apart."""
    rng, trees = random.Random(seed), []
    for _ in range(size):
        pair = Pair(rng.choice(["eats", "serves"]), rng.choice(["spaghetti", "rice", "the soup"]))
        attachment, nouns = rng.choice([("verb", TOOLS), ("noun", FOODS)])
        trees.append(gold_tree(rng.choice(["He", "She"]), pair, rng.choice(nouns), attachment))
    return trees


def random_trees(size: int, seed: int) -> list[Tree]:
    """Highly ambiguous, with unary chains and flat phrases."""
    rng = random.Random(seed)

    def grow(depth: int) -> Tree:
        if depth == 0 or rng.random() < 0.45:
            return Tree(rng.choice("AB"), word=rng.choice("xy"))
        children = tuple(grow(depth - 1) for _ in range(rng.choice([1, 2, 2, 3])))
        return Tree(rng.choice(["NP", "VP"]), children)

    return [Tree("TOP", (grow(3),)) for _ in range(size)]


def derivation(tree: Tree, annotation: Annotation = ANNOTATED) -> Derivation:
    return Derivation(words_of(tree), binarise(tree, annotation))


def grammar(trees: list[Tree], annotation: Annotation = ANNOTATED, beam: float = 0) -> Pcfg:
    derivations = [derivation(tree, annotation) for tree in trees]
    return Pcfg(count(derivations, symbols_of(derivations), lambda form: True), beam)
