import functools

import pytest

from xccg.formats.auto import parse_auto
from xccg.formats.penn import parse_penn
from xccg.grammar.ccgbank import CCGbankConventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.augmentation import Stock, constructions, questions, restyled, variations
from xccg.treebank.conversion import convert_tree
from xccg.treebank.conversion.rules import rule_name

KIM, LEE = "(NNP Dr.) (NNP Kim)", "(NNP Dr.) (NNP Lee)"
BOOK, PEN = "(NP (DT the) (NN book))", "(NP (DT a) (NN pen))"
CLAUSES = [
    (KIM, f"(VBD wrote) {BOOK} (PP-TMP (IN on) (NP (NNP Monday)))"),
    (LEE, f"(VBD sold) {BOOK} (PP-LOC (IN in) (NP (NNP Lyon)))"),
    (LEE, f"(VBD sold) {PEN} (PP-TMP (IN on) (NP (NNP Friday)))"),
    (KIM, f"(MD will) (VP (VB review) {BOOK})"),
    (LEE, f"(VBZ relies) (PP-CLR (IN on) {BOOK})"),
    (KIM, f"(VBD gave) (NP {LEE}) {BOOK}"),
    (LEE, f"(VBD gave) (NP {KIM}) {PEN}"),
    (KIM, f"(VBD sent) {BOOK} (PP-DTV (TO to) (NP {LEE}))"),
    (LEE, f"(VBD sent) {PEN} (PP-DTV (TO to) (NP {KIM}))"),
    ("(DT The) (NN book)", "(VBD vanished)"),
    ("(DT The) (NNS dogs)", f"(VBP want) {PEN}"),
    ("(PRP It)", "(VBD pleased) (NP (NP (DT the) (NN mayor)) (PP (IN of) (NP (NNP Lyon))))"),
    ("(PRP They)", "(VBP think) (SBAR (-NONE- 0) (S (NP-SBJ (PRP it)) (VP (VBD vanished))))"),
]
TREEBANK = [
    convert_tree(parse_penn(f"(S (NP-SBJ {subject}) (VP {predicate}) (. .))"))
    for subject, predicate in CLAUSES
]
both = pytest.mark.parametrize("make", [questions, constructions])
every = pytest.mark.parametrize("make", [questions, constructions, restyled, variations])


def text(derivation):
    return " ".join(leaf.word for leaf in leaves(derivation))


@functools.cache
def made(make):
    return {text(derivation): derivation for derivation in make(Stock(TREEBANK, 0), 1000)}


def dependencies(derivation):
    """Each as `predicate.slot>argument`."""
    words = text(derivation).split()
    found = extract(derivation, CCGbankConventions())
    return {f"{words[d.predicate]}.{d.slot}>{words[d.argument]}" for d in found}


@pytest.mark.parametrize(
    ("make", "words", "expected"),
    [
        (questions, "Who wrote the book", "wrote.1>Who wrote.2>book"),
        (questions, "Which book did Dr. Kim write", "write.1>Kim write.2>book"),
        (questions, "What does Dr. Lee rely on ?", "rely.1>Lee on.1>What"),
        (questions, "When did Dr. Kim write the book ?", "When.1>did write.2>book"),
        (questions, "Where did Dr. Lee sell the book ?", "Where.1>did sell.1>Lee"),
        (questions, "Do the dogs want a pen ?", "Do.2>dogs want.1>dogs"),
        (questions, "Will Dr. Kim review the book ?", "review.1>Kim"),
        (questions, "What is the mayor of Lyon ?", "is.1>What is.2>mayor"),
        (questions, "Name the mayor of Lyon .", "Name.2>mayor"),
        (questions, "book do they think Dr. Kim wrote", "think.2>wrote wrote.2>book"),
        (constructions, "Dr. Kim wrote and Dr. Lee sold the book", "wrote.2>book sold.2>book"),
        (constructions, "Dr. Lee relies on the book", "on.1>book review.2>book"),
        (constructions, "Dr. Lee the book and Dr. Kim a pen", "gave.2>book gave.2>pen gave.3>Kim"),
        (constructions, "the book to Dr. Lee and a pen to Dr. Kim", "sent.3>book sent.3>pen"),
        (constructions, "the book on Monday and a pen on Friday", "sold.2>pen on.2>sold"),
        (constructions, "book that Dr. Kim wrote vanished", "wrote.2>book vanished.1>book"),
        (constructions, "book Dr. Lee relies on vanished", "on.1>book vanished.1>book"),
        (constructions, "What Dr. Kim wrote", "wrote.2>What"),
        (constructions, "book that they think vanished", "think.1>they vanished.1>book"),
        (constructions, "book that Dr. Kim wrote and Dr. Lee sold", "wrote.2>book sold.2>book"),
        (constructions, "book on which Dr. Lee relies", "on.2>book relies.1>Lee"),
        (constructions, "The book is easy to review .", "review.2>book"),
        (constructions, "The book , Dr. Kim will review .", "review.2>book"),
    ],
)
def test_a_construction_is_made_with_its_dependencies(make, words, expected):
    found = [derivation for sentence, derivation in made(make).items() if words in sentence]
    assert found
    assert any(set(expected.split()) <= dependencies(derivation) for derivation in found)


@both
def test_sentences_follow_the_rules_and_have_a_capital_and_a_stop(make):
    for sentence, derivation in made(make).items():
        assert sentence[0].isupper()
        assert sentence[-1] == ("?" if derivation.category.text in ("S[q]", "S[wq]") else ".")
        for node in postorder(derivation):
            assert not isinstance(node, Node) or rule_name(node.category, *node.child_categories)


def test_a_verb_is_bare_after_do_and_a_subject_loses_its_capital():
    words = [leaf for derivation in made(questions).values() for leaf in leaves(derivation)[1:]]
    bare = {leaf.word for leaf in words if leaf.category.text.lstrip("(").startswith("S[b]")}
    assert {"write", "sell", "rely", "give", "send"} <= bare
    assert not bare & {"wrote", "sold", "relies", "gave", "sent", "vanished"}
    assert not {leaf.word for leaf in words} & {"The", "It", "They"}


@every
def test_a_seed_fixes_the_sentences_and_none_repeats(make):
    first = list(make(Stock(iter(TREEBANK), 1), 20))
    assert len(set(map(text, first))) == 20
    assert first == list(make(Stock(TREEBANK, 1), 20)) != list(make(Stock(TREEBANK, 2), 20))


@every
def test_a_treebank_that_is_tiny_or_in_another_grammar_gives_few(make):
    foreign = parse_auto(r"(<T s 1 2> (<L np X X neko np>) (<L s\np X X neru s\np>) )")
    assert not list(make(Stock([], 0), 10))
    assert not list(make(Stock([foreign], 0), 10))
    assert not list(make(Stock(TREEBANK, 0), 0))
    assert len(list(make(Stock(TREEBANK[9:10], 0), 1000))) < 30
