"""Each kind of command, headline and rare argument, made from a few trees."""

from itertools import islice

import pytest

from tests.treebank.augmentation.test_sentences import BOOK, KIM, LEE, TREEBANK, dependencies, text
from xccg.formats.penn import parse_penn
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.augmentation import Stock, arguments, telegraphic
from xccg.treebank.augmentation.sentences import attempt, careless_question
from xccg.treebank.conversion import convert_tree
from xccg.treebank.conversion.rules import rule_name

MAYOR, BOOKS = "(DT The) (NN mayor)", "(NP (NNS books))"
LEFT = "(S (NP-SBJ (PRP he)) (VP (VBD left)))"
CLAUSES = [
    (MAYOR, f"(VBD said) (SBAR (-NONE- 0) {LEFT})"),
    (MAYOR, f"(VBD said) (SBAR (IN that) {LEFT})"),
    (KIM, f"(MD will) (VP (VB sell) {BOOKS})"),
    ("(PRP They)", "(VBP review) (NP (PRP$ their) (NNS notes))"),
    ("(DT The) (NN book)", "(VBD was) (ADJP-PRD (JJ wet))"),
    ("(DT The) (NN tax)", "(VBZ reduces) (NP (NNS profits))"),
    ("(DT The) (NN pen)", "(VBZ reduces) (NP (NNS errors))"),
    ("(DT The) (NN tax)", f"(VBD surprised) (NP {LEE})"),
    (
        "(NP (PRP It)) (SBAR (-NONE- *EXP*-1))",
        f"(VBZ is) (ADJP-PRD (JJ odd)) (SBAR-1 (IN that) {LEFT})",
    ),
    (
        "(NP (DT The) (NN song)) (SBAR (WHNP-1 (-NONE- 0))"
        " (S (NP-SBJ (PRP he)) (VP (VBD sang) (NP (-NONE- *T*-1)))))",
        f"(VBD inspired) {BOOK}",
    ),
]


def converted(tree):
    return convert_tree(parse_penn(tree))


TREES = TREEBANK + [converted(f"(S (NP-SBJ {s}) (VP {p}) (. .))") for s, p in CLAUSES]


def made(kind):
    stock = Stock(TREES * 4, seed=0)  # Pruning shortens each copy in its own way.
    drawn = attempt(stock, kind, 300_000)
    unfinished = kind.__module__ == arguments.__name__ and kind is not arguments.verbal_subject
    return map(stock.sentence, drawn) if unfinished else drawn


def found(kind, words):
    return next(derivation for derivation in made(kind) if text(derivation) == words)


VP = r"S[b]\NP"
EXAMPLES = [
    (telegraphic.command, "Sell the book .", VP, "Sell.2>book the.1>book"),
    (telegraphic.command, "sell book", VP, "sell.2>book"),
    (telegraphic.command, "Review your notes .", VP, "Review.2>notes your.1>notes"),
    (
        telegraphic.conditional_command,
        "If the book is wet sell the book .",
        VP,
        "If.2>sell If.3>is is.1>book is.2>wet sell.2>book the.1>book",
    ),
    (
        telegraphic.headline,
        "Tax Surprises Dr. Lee",
        "S[dcl]",
        "Surprises.1>Tax Surprises.2>Lee Dr..1>Lee",
    ),
    (telegraphic.headline, "Dogs Want Pen", "S[dcl]", "Want.1>Dogs Want.2>Pen"),
    (
        telegraphic.headline_with_relative,
        "Tax That Reduces Profits Surprises Dr. Lee",
        "S[dcl]",
        "That.1>Tax That.2>Reduces Reduces.1>Tax Reduces.2>Profits Surprises.1>Tax",
    ),
    (telegraphic.title, "Mayor of Lyon", "NP", "of.1>Mayor of.2>Lyon"),
    (telegraphic.articleless, "Dogs want pen .", "S[dcl]", "want.1>Dogs want.2>pen"),
    (telegraphic.careless, "the book vanished", "S[dcl]", "the.1>book vanished.1>book"),
    (telegraphic.terse, "dogs reduce profits", "S[dcl]", "reduce.1>dogs reduce.2>profits"),
    (
        arguments.cleft,
        "It is the tax that reduces profits .",
        "S[dcl]",
        "is.1>It is.2>that is.3>tax that.1>tax that.2>reduces reduces.1>tax reduces.2>profits",
    ),
    (
        arguments.cleft,
        "It is profits that the tax reduces .",
        "S[dcl]",
        "is.1>It is.2>that is.3>profits that.2>reduces reduces.1>tax reduces.2>profits",
    ),
    (
        arguments.wh_cleft,
        "What the dogs want is a pen .",
        "S[dcl]",
        "What.1>want the.1>dogs want.1>dogs want.2>What is.1>What is.2>pen a.1>pen",
    ),
    (
        arguments.clausal_subject,
        "That the book was wet is odd .",
        "S[dcl]",
        "That.1>was the.1>book was.1>book was.2>wet is.1>That is.2>odd",
    ),
    (
        arguments.gerund_subject,
        "Selling books reduces profits .",
        "S[dcl]",
        "Selling.2>books reduces.1>Selling reduces.2>profits",
    ),
    (
        arguments.gerund_question,
        "What does selling books reduce ?",
        "S[wq]",
        "What.1>does does.1>reduce does.2>selling selling.2>books reduce.1>selling reduce.2>What",
    ),
    (
        arguments.ditransitive,
        "Dr. Lee gave the mayor a pen .",
        "S[dcl]",
        "Dr..1>Lee gave.1>Lee gave.2>pen gave.3>mayor the.1>mayor a.1>pen",
    ),
    (
        arguments.verbal_subject,
        "The song he sang vanished .",
        "S[dcl]",
        "The.1>song sang.1>he sang.2>song vanished.1>song",
    ),
]


@pytest.mark.parametrize(("kind", "words", "root", "expected"), EXAMPLES)
def test_a_sentence_is_made_with_its_root_and_dependencies(kind, words, root, expected):
    derivation = found(kind, words)
    assert derivation.category.text == root
    assert set(expected.split()) <= dependencies(derivation)


@pytest.mark.parametrize("kind", dict.fromkeys(kind for kind, *_ in EXAMPLES))
def test_every_sentence_of_a_kind_follows_the_rules(kind):
    nodes = [n for d in islice(made(kind), 20) for n in postorder(d) if isinstance(n, Node)]
    assert nodes
    assert all(rule_name(node.category, *node.child_categories) for node in nodes)


SELL = f"(VP (VB sell) {BOOK})"
WET = f"(S (NP-SBJ {BOOK}) (VP (VBZ is) (ADJP-PRD (JJ wet))))"


@pytest.mark.parametrize(
    ("kind", "tree"),
    [
        (
            telegraphic.conditional_command,
            f"(S (SBAR-ADV (IN If) {WET}) (NP-SBJ (-NONE- *)) {SELL} (. .))",
        ),
        (
            arguments.clausal_subject,
            f"(S (SBAR-SBJ (IN That) {WET.replace('VBZ is', 'VBD was')})"
            " (VP (VBZ is) (ADJP-PRD (JJ odd))) (. .))",
        ),
        (
            arguments.gerund_subject,
            f"(S (S-NOM-SBJ (NP-SBJ (-NONE- *)) (VP (VBG Selling) {BOOKS}))"
            " (VP (VBZ reduces) (NP (NNS profits))) (. .))",
        ),
    ],
)
def test_a_made_derivation_is_the_one_that_the_converter_gives(kind, tree):
    gold = converted(tree)
    assert found(kind, text(gold)) == gold


def test_a_careless_question_lacks_its_capital_or_its_mark():
    stock = Stock(TREES, seed=0)
    drawn = [text(d) for d in attempt(stock, careless_question, 40)]
    forms = {(question[0].isupper(), question[-1] in "?.") for question in drawn}
    assert forms == {(False, False), (False, True), (True, False)}


def test_headlines_are_in_the_present_and_commands_have_bare_verbs():
    for kind, tags in (telegraphic.headline, {"VBZ", "VBP"}), (telegraphic.command, {"VB"}):
        words = [leaf for derivation in islice(made(kind), 20) for leaf in leaves(derivation)]
        assert {leaf.pos for leaf in words if leaf.pos.startswith(("VB", "MD"))} == tags
