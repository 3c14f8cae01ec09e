from collections import defaultdict

import pytest

from tests.shift_reduce.world import sample_world
from xccg.formats.auto import format_derivation, parse_auto, read_auto
from xccg.grammar.category import parse_category
from xccg.grammar.derivation import Leaf, Node, is_complete, leaves
from xccg.shift_reduce.inventory import GrammarSettings, Unusable, collect
from xccg.treebank.corpora import SAMPLE

N, NP, S, CONJ = map(parse_category, ("N", "NP", "S", "conj"))
NOUN = Leaf(N, "owls", "NNS")


def test_replaying_gold_actions_rebuilds_the_gold_derivation():
    world = sample_world()
    assert len(world.examples) == 150
    for index, example in enumerate(world.examples):
        actions = world.inventory.oracle(example.derivation)
        assert world.derivation(index, actions) == example.derivation


def test_auto_text_from_actions_is_that_of_their_derivation_wherever_they_stop():
    derivations = [sentence.derivation for sentence in read_auto(SAMPLE / "dev.auto")]
    inventory = collect(derivations, GrammarSettings())
    for derivation in derivations:
        actions = inventory.oracle(derivation)
        words, tags = zip(*((leaf.word, leaf.pos) for leaf in leaves(derivation)), strict=True)
        for end in range(1, len(actions) + 1):
            arguments = actions[:end], words, tags
            assert inventory.auto(*arguments) == format_derivation(inventory.replay(*arguments))


def test_an_early_finish_joins_the_fragments():
    inventory = collect([NOUN], GrammarSettings())
    derivation = inventory.replay([0, 0, inventory.finish], ["owls"] * 2, ["NNS"] * 2)
    assert not is_complete(derivation)
    assert leaves(derivation) == [NOUN, NOUN]


def test_no_two_actions_that_can_be_feasible_together_share_a_unit():
    results = ("NP", "NP[conj]", "NP[nb][conj]", r"NP\NP", "NP/NP", r"S\NP")
    children = Leaf(CONJ, "and", "CC"), Leaf(NP, "we", "PRP")
    trees = [Node(parse_category(result), children) for result in results]
    trees += [example.derivation for example in sample_world().examples]
    units = defaultdict(list)
    for production in collect(trees, GrammarSettings()).productions:
        units[production.children].append(production.unit)
    assert len(units[CONJ, NP]) == len(results)
    assert all(len(set(names)) == len(names) for names in units.values())
    by_arity = [{u for key in units if len(key) == n for u in units[key]} for n in range(3)]
    assert sum(map(len, by_arity)) == len(set.union(*by_arity))


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (Node(S, (Node(NP, (Node(S, (NOUN,)),)),)), "more than 2 unary rules in a row"),
        (Leaf(parse_category("/".join(["N"] * 17)), "a", "X"), "more than 16 atoms"),
        (parse_auto("(<L S/NP)(S/NP X X a S/NP)(S/NP>)"), "malformed category"),
    ],
)
def test_an_unusable_tree_names_its_cause(tree, cause):
    with pytest.raises(Unusable, match=cause):
        collect([NOUN, tree], GrammarSettings()).oracle(tree)


@pytest.mark.parametrize("limit", [{"min_category_count": 2}, {"max_categories": 1}])
def test_rare_lexical_categories_are_dropped(limit):
    rare = Leaf(NP, "we", "PRP")
    inventory = collect([rare, NOUN, NOUN], GrammarSettings(**limit))
    assert inventory.supertags == (N,)
    with pytest.raises(Unusable, match="rare lexical category"):
        inventory.oracle(rare)


def test_the_candc_rules_replace_the_treebank_s_own():
    odd = Node(S, (NOUN,))
    inventory = collect([odd], GrammarSettings(rules="candc"))
    assert len(inventory.oracle(Node(NP, (NOUN,)))) == 3
    with pytest.raises(Unusable, match="unary rule not allowed"):
        inventory.oracle(odd)
