import re

import numpy as np
import pytest

from tests.cvg import toy
from xccg.cvg.forest import unbinarise
from xccg.cvg.lists import Judge
from xccg.cvg.pcfg import MAX_WORDS, count, symbols_of
from xccg.formats.penn import format_penn, parse_penn
from xccg.grammar.tree import preterminals
from xccg.metrics import brackets


def best(pcfg, text):
    return unbinarise(pcfg.parse(text.split(), 1), pcfg.labels, text.split())[0]


def test_the_chart_and_the_scorer_of_gold_trees_agree():
    pcfg = toy.grammar(toy.meals(40))
    gold = toy.derivation(best(pcfg, "He eats rice with pork ."))
    assert pcfg.parse(gold.words, 1).scores[0] == pytest.approx(pcfg.log_probability(gold), 1e-5)


def test_a_gold_tree_with_unseen_rules_and_labels_has_a_finite_score():
    gold = toy.derivation(parse_penn("(NEW (NN rice) (ZZ b) (NP (VBZ eats) (PRP He)))"))
    assert np.isfinite(toy.grammar(toy.meals(10)).forest_of(gold).scores).all()


def test_an_unknown_word_is_tagged_by_its_shape_and_ending():
    words = {"VBG": "walking singing eating", "NNP": "Anna Boris Carl", "CD": "1 22 3.5"}
    trees = [parse_penn(f"(S ({tag} {word}))") for tag in words for word in words[tag].split()]
    pcfg = toy.grammar(trees)
    tags = [preterminals(best(pcfg, word))[0].label for word in ("jumping", "Dora", "4444")]
    assert tags == ["VBG", "NNP", "CD"]


@pytest.mark.parametrize("text", ["He", "He eats"])
def test_a_sentence_outside_the_grammar_gets_a_flat_tree(text):
    pcfg = toy.grammar(toy.meals(10))
    assert pcfg.is_fallback(pcfg.parse(text.split(), 5))
    assert format_penn(best(pcfg, text)) in ("(TOP (X (PRP He)))", "(TOP (X (PRP He) (VBZ eats)))")
    assert not pcfg.is_fallback(pcfg.parse(["He", "eats", "rice", "with", "pork", "."], 1))


@pytest.mark.parametrize("length", [0, MAX_WORDS + 1])
def test_the_chart_refuses_what_it_cannot_hold(length):
    with pytest.raises(ValueError, match="1 to 150 words"):
        toy.grammar(toy.meals(3)).parse(["a"] * length, 1)


def test_taking_a_fold_away_leaves_the_counts_of_the_rest():
    derivations = [toy.derivation(tree) for tree in toy.random_trees(20, 0)]
    whole, fold, rest = (
        count(part, symbols_of(derivations), lambda form: True)
        for part in (derivations, derivations[:5], derivations[5:])
    )
    left = whole - fold
    assert (left.rules, left.words) == (rest.rules, rest.words)
    assert (left.neighbours == rest.neighbours).all()


def test_words_that_are_not_kept_are_not_stored():
    derivations = [toy.derivation(tree) for tree in toy.meals(20)]
    counts = count(derivations, symbols_of(derivations), lambda form: form != "spaghetti")
    assert not any("spaghetti" in form for form, _ in counts.words)
    assert counts.words.total() == sum(len(each.words) for each in derivations)


def test_the_judge_counts_brackets_as_the_metric_does():
    gold = parse_penn("(TOP (NP (VP (NP (A x) (B x)) (. .)) (VP (A x) (B x))))")
    texts = (re.sub(r"[AB] y", ". .", format_penn(tree)) for tree in toy.random_trees(60, 1))
    pcfg = toy.grammar([*map(parse_penn, texts), gold], toy.BARE)
    derivation = toy.derivation(gold, toy.BARE)
    words = derivation.words
    judged = Judge(pcfg.labels)(words, pcfg.parse(words, 300), pcfg.forest_of(derivation))
    counts = [brackets.count(gold, tree) for tree in unbinarise(judged.forest, pcfg.labels, words)]
    rows = [i for i, each in enumerate(counts) if each.is_valid]
    assert len(rows) > 20 and counts[-1].exact
    assert judged.correct[rows].tolist() == [counts[i].correct for i in rows]
    assert judged.predicted[rows].tolist() == [counts[i].predicted for i in rows]
