from xccg.formats.auto import parse_auto
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.variations import variations


def leaf(category, pos, word):
    return f"(<L {category} {pos} {pos} {word} {category}>)"


def node(category, *children):
    return f"(<T {category} 0 {len(children)}> {' '.join(children)} )"


SONG = node("NP", leaf("NP[nb]/N", "DT", "the"), leaf("N", "NN", "song"))
HE = node(r"S/(S\NP)", leaf("NP", "PRP", "he"))
SANG = node("S[dcl]/NP", HE, leaf(r"(S[dcl]\NP)/NP", "VBD", "sang"))
TREES = [
    node("NP", SONG, node(r"NP\NP", SANG)),
    node(r"S[dcl]\NP", leaf(r"(S[dcl]\NP)/NP", "VBD", "Ended"), SONG),
    node(r"S[dcl]\NP", leaf(r"S[dcl]\NP", "VBP", "disagree")),
]


def test_subjects_meet_predicates_that_agree_with_them():
    made = list(variations((parse_auto(tree, "here") for tree in TREES), 60, seed=0))
    texts = {" ".join(leaf.word for leaf in leaves(derivation)) for derivation in made}
    assert texts == {"The song he sang Ended the song .", "song ended song", "Song ended song ."}
    rules = {n.rule.name for d in made for n in postorder(d) if isinstance(n, Node)}
    assert "other" not in rules


def test_a_treebank_in_another_grammar_gives_none():
    assert not list(variations([parse_auto(leaf("S", "VERB", "Go"), "here")], 9, seed=0))
