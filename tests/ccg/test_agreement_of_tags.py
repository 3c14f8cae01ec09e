import pytest

from tests.grammar.notation import cat
from xccg.ccg.agreement import Agreement
from xccg.ccg.design import Hypothesis
from xccg.shift_reduce.inventory import Inventory, production

PENN = [
    *("NN", "NNS", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "MD", "JJ", "RB", "IN", "DT", "CC"),
    *("TO", "SYM", ",", ":", "``", "''"),
]


def inventory(*categories):
    return Inventory(production(cat(category), ()) for category in categories)


@pytest.mark.parametrize(
    "example",
    [
        *("Book NN VP[b]/NP VB", "flies NNS VP[dcl] VBZ", "raced VBN VP[dcl]/PP VBD"),
        *("fell JJ VP[dcl] VBP", "pass JJ VP[dcl] VBP", "raced VBD VP[pss] VBN", "Is NNS S[q] VBZ"),
        *("fishing NN VP[ng] VBG", "flies VBZ N NNS", "fried VBD N/N VBN", "open VB VP[adj] JJ"),
        *(r"like VBP (NP\NP)/NP IN", "back VB ADV RB", "to IN VP[to]/VP[b] TO", "; NN ; :"),
        *("\" '' LQU ``", "plus NN conj CC", "that IN DET DT"),
        # These agree already.
        *("can MD VP[dcl]/VP[b] MD", "= SYM VP[dcl]/NP SYM", "fishing VBG N/N VBG"),
        *("Monday NN ADV NN", "not RB VP[adj]/VP[adj] RB", "who NN S[dcl]/VP[dcl] NN"),
    ],
)
def test_penn_tags(example):
    word, tag, category, expected = example.split()
    assert Agreement(PENN, inventory("VP[dcl]"), {}).mended(word, tag, cat(category)) == expected


def test_universal_tags():
    agreement = Agreement(["NOUN", "VERB", "AUX", "PUNCT"], inventory("VP[dcl]"), {})
    pairs = ("NOUN", "VP[dcl]"), ("AUX", "VP[dcl]"), ("NOUN", ","), ("AUX", "N"), ("NOUN", "conj")
    found = [agreement.mended("x", tag, cat(category)) for tag, category in pairs]
    assert found == ["VERB", "AUX", "PUNCT", "NOUN", "PUNCT"]


@pytest.mark.parametrize(
    ("verb", "noun", "category"), [("VVFIN", "NN", "VP[dcl]"), ("VERB", "NOUN", "VP")]
)
def test_other_tags_and_grammars_follow_their_training_data(verb, noun, category):
    own, words, tags = inventory(category, "NP"), ["a", "b", "c"], [noun, verb, noun]
    found = Hypothesis(own, [1, 1, 0, own.finish], 0.0, False)
    agreement = Agreement([noun, verb], own, {verb: [0, 1], noun: [1]})
    assert agreement(words, tags, found) == [noun, verb, verb]
    assert Agreement([noun, verb], own, {})(words, tags, found) == tags


def test_shifts_are_found_among_the_actions_of_any_inventory():
    noun, phrase, verb = map(cat, ("N", "NP", "VP[dcl]"))
    own = Inventory([production(noun, ()), production(phrase, (noun,)), production(verb, ())])
    agreement = Agreement(PENN, inventory("VP[dcl]"), {})
    found = Hypothesis(own, [0, 1, 2, own.finish], 0.0, False)
    assert agreement(["Time", "flies"], ["NN", "NNS"], found) == ["NN", "VBZ"]
