"""N-best lists under whole decoding."""

import itertools

import numpy as np
import pytest

import xccg
from tests.shift_reduce.world import sample_world
from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints
from xccg.ccg.decoding import search
from xccg.ccg.model import load_model
from xccg.ccg.nbest import distinct, full_list
from xccg.ccg.repair import alternatives, repair
from xccg.grammar.category import parse_category
from xccg.grammar.combinators import classify
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Leaf, Node, leaves, postorder
from xccg.shift_reduce.tables import Attachment
from xccg.tagger.tagging import Ranking

TEXT = "The keeper of the old mill sold flour and oats to farmers in the valley last spring ."


@pytest.fixture(scope="module")
def parser():
    return xccg.load()


def meaning(derivation, conventions):
    dependencies = frozenset(each[:4] for each in extract(derivation, conventions))
    return *(leaf.category for leaf in leaves(derivation)), dependencies


def check(parser, parses, size):
    assert len({meaning(p.derivation, parser.conventions) for p in parses}) == len(parses) == size
    assert all(parse.complete for parse in parses)
    assert [p.score for p in parses] == sorted((p.score for p in parses), reverse=True)
    assert len({p.score for p in parses}) > size / 3 or size > 100


@pytest.mark.parametrize("size", [2, 10, 1024])
def test_a_list_is_full_and_starts_with_the_default_parse(parser, size):
    [[default]], [parses] = (parser.parse(TEXT, k, mode="tokens") for k in (1, size))
    check(parser, parses, size)
    assert parses[0].format("json") == default.format("json")


def test_a_parse_from_the_second_step_has_alternatives(parser):
    rng = np.random.default_rng(0)
    shuffled = [rng.permutation(TEXT.split()).tolist() for _ in range(8)]
    repaired = [parses for parses in parser.parse(shuffled, 5, beam=1) if parses[0].repaired]
    assert repaired
    for parses in repaired:
        check(parser, parses, 5)


def test_every_entry_keeps_to_the_spans_the_root_and_the_given_categories(parser):
    [parses] = parser.parse([TEXT.split()], 10, spans=[[(7, 12, "NP")]], root=["S[dcl]"])
    check(parser, parses, 10)
    for parse in parses:
        nodes = {(node.span, str(node.category)) for node in postorder(parse.derivation)}
        assert {((7, 12), "NP"), ((0, 18), "S[dcl]")} <= nodes
    # The model lacks the first category, so only the chart can parse this.
    tagged = r"Really||(S/S)/(PP/PP) so||PP/PP owls| hunt| mice| in| barns|"
    [parses] = parser.parse(tagged, 2, mode="tagged")
    check(parser, parses, 2)
    assert {str(parse.supertags[0]) for parse in parses} == {"(S/S)/(PP/PP)"}


def test_distinct_keeps_the_first_parse_of_each_meaning():
    model, words = load_model("ccg"), TEXT.split()
    design = model.design
    tagged = design.tag(model.params, design.encode([words]))
    wide = Decoding(beam=64, nbest=64, beta=0.001, whole=False)
    [found] = search(design, model.params["parser"], tagged, wide)
    firsts = {}
    for each in found:
        derivation = design.inventory.replay(each.actions, words, words)
        firsts.setdefault(meaning(derivation, design.conventions), each.actions)
    kept = [each.actions for each in distinct(found, words, design.conventions)]
    assert kept == list(firsts.values()) and 1 < len(kept) < len(found)


def test_a_foreign_category_may_come_with_a_rule_that_the_model_lacks(parser):
    # Only composing the first two words, which the model never does, lets the third take them.
    tagged = r"a||PP/NP b||NP/S[em] c||S[dcl]\(PP/S[em])"
    [[parse]] = parser.parse(tagged, mode="tagged")
    assert parse.complete and str(parse.derivation.category) == "S[dcl]"


@pytest.mark.parametrize(
    "categories",
    [
        "N/N N/N N/N N",
        r"NP (S[dcl]\NP)/PP PP/NP NP",
        r"NP S[dcl]\NP (S\NP)\(S\NP) (S\NP)\(S\NP) (S\NP)\(S\NP)",
    ],
)
def test_the_chart_does_not_repeat_a_parse_with_composition_for_application(parser, categories):
    design, categories = parser._design, list(map(parse_category, categories.split()))
    tags = np.int32([[design.inventory.shift(category)] for category in categories])
    ranking, words = Ranking(tags, np.ones(tags.shape)), ["word"] * len(tags)
    [first] = repair(design, ranking, None, Constraints(), [])
    found = alternatives(design, ranking, first, Constraints(), Decoding(nbest=100))
    trees = [design.inventory.replay(each.actions, words, words) for each in found]
    binary = [t for t in trees if all(len(getattr(n, "children", ())) != 1 for n in postorder(t))]
    assert len({meaning(tree, design.conventions) for tree in binary}) == len(binary) > 0


def test_the_tables_name_each_rule_s_functor_and_kind_as_classify_does(parser):
    tables, productions = parser._design.grammar, parser._design.inventory.productions
    rules = {i: classify(p.parent, *p.children) for i, p in enumerate(productions) if p.children}
    functors = {i: rule.functor for i, rule in rules.items() if rule.functor is not None}
    assert {i: tables.functor[i] for i in functors} == functors
    composing = {i for i, rule in rules.items() if rule.degree}
    assert set(np.flatnonzero(tables.attachment > Attachment.LINKS)) == composing != set()


def every_derivation(productions, lexical):
    cells = {}
    for start, end in sorted(itertools.combinations(range(len(lexical) + 1), 2), key=np.diff):
        cell = [Leaf(c, str(start), "") for c in lexical[start]] if end == start + 1 else []
        for split in range(start + 1, end):
            for pair in itertools.product(cells[start, split], cells[split, end]):
                children = tuple(child.category for child in pair)
                cell += [
                    Node(rule.parent, pair) for rule in productions if rule.children == children
                ]
        last = cell
        for _ in range(2):
            last = [
                Node(r.parent, (c,))
                for c in last
                for r in productions
                if r.children == (c.category,)
            ]
            cell = cell + last
        cells[start, end] = cell
    return cells[0, len(lexical)]


def test_a_long_enough_list_holds_every_meaning_that_the_supertags_allow():
    world, rng, sizes = sample_world(), np.random.default_rng(0), []
    design, inventory = world.design, world.inventory
    for example in [each for each in world.examples if 4 <= len(each.leaves) <= 6][:25]:
        gold = [inventory.shift(leaf.category) for leaf in example.leaves]
        tags = np.int32([[tag, *[t for t in rng.permutation(8) if t != tag][:3]] for tag in gold])
        ranking = Ranking(tags, np.tile([1, 0.5, 0.3, 0.01], (len(tags), 1)))
        lexical = [[inventory.supertags[tag] for tag in own[:3]] for own in tags]
        every = every_derivation(inventory.productions, lexical)
        expected = {meaning(each, design.conventions) for each in every}

        words, free = list(map(str, range(len(gold)))), Constraints()
        first = repair(design, Ranking(tags[:, :1], ranking.ratio[:, :1]), None, free, [])
        first = [first[0]._replace(repaired=False)]  # Or every ranked supertag would be tried.
        found = full_list(design, words, ranking, first, free, Decoding(beta=0.1, nbest=200))
        derivations = [inventory.replay(each.actions, words, words) for each in found]
        assert {meaning(each, design.conventions) for each in derivations} == expected
        sizes.append(len(found))
    assert max(sizes) > 5
