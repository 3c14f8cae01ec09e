import pickle

from tests.grammar.notation import cat, tree
from xccg.grammar.derivation import Leaf, fold, fragments, glue, is_complete, leaves, postorder


def test_postorder_is_the_order_of_shift_reduce_actions():
    derivation = tree("{ {NP dogs=N } { chase=VP[dcl]/NP it=NP } }")
    expected = ["N", "NP", "VP[dcl]/NP", "NP", "VP[dcl]", "S[dcl]"]
    assert [node.category for node in postorder(derivation)] == list(map(cat, expected))
    bracketed = fold(derivation, lambda i, leaf: f"{leaf.word}{i}", lambda _, parts: tuple(parts))
    assert bracketed == (("dogs0",), ("chase1", "it2"))


def test_only_several_fragments_are_glued():
    fragment = tree("it=NP")
    assert glue([fragment]) is fragment
    assert is_complete(fragment)
    assert not is_complete(glue([fragment, fragment]))


def test_walks_do_not_recurse():
    fragments = [Leaf(cat("NP"), str(i), "XX") for i in range(5000)]
    assert leaves(glue(fragments)) == fragments
    assert fold(glue(fragments), lambda *_: 1, lambda _, counts: sum(counts)) == 5000


def test_a_deep_derivation_is_compared_hashed_printed_and_copied():
    pieces = [tree("it=NP")] * 2000
    deep = glue(pieces)
    copy = pickle.loads(pickle.dumps(deep))
    assert (copy, hash(copy), repr(copy)) == (deep, hash(deep), repr(deep))
    assert deep != glue([tree("I=NP"), *pieces[1:]])
    assert fragments(deep) == pieces
