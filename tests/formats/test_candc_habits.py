"""What ccg2lambda and Boxer expect of C&C's output, and the lemmas that need a category."""

from xml.etree import ElementTree

import pytest

from tests.formats.samples import CCGBANK, document
from tests.grammar.notation import arcs, cat, tree
from xccg.formats.jigg import read_sentence
from xccg.formats.noun_phrases import with_coordinated_noun_phrases
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Leaf, Sentence, fragments
from xccg.grammar.lemmas import leaf_lemma


def written(name, derivation):
    return document(name, [[Sentence("1", derivation)]])


def from_jigg(text):
    return read_sentence(ElementTree.fromstring(text).find(".//sentence"), 1)[0].derivation


@pytest.mark.parametrize(
    ("nouns", "phrases"),
    [
        (
            "{NP {N Ann=N {N[conj] or=conj { Bo=N/N Li=N } } } }",
            "{NP {NP Ann=N } {NP[conj] or=conj {NP { Bo=N/N Li=N } } } }",
        ),
        (
            "{NP {N {N Al=N {N[conj] ,=, {N Bo=N {N[conj] ,=, {N[conj] or=conj Cy=N }}}}} ,=, } }",
            "{NP {NP {NP Al=N } {NP[conj] ,=, {NP {NP Bo=N } "
            "{NP[conj] ,=, {NP[conj] or=conj {NP Cy=N }}}}}} ,=, }",
        ),
        ("{NP { old=N/N {N cats=N {N[conj] and=conj dogs=N } } } }",) * 2,
        ("{ the=DET {N cats=N {N[conj] and=conj dogs=N } } }",) * 2,
    ],
)
def test_bare_nouns_coordinate_as_noun_phrases_in_jigg(nouns, phrases):
    before, after = (f"{{ {subject} sang=VP[dcl] }}" for subject in (nouns, phrases))
    assert from_jigg(written("jigg", tree(before))) == tree(after)
    assert arcs(before, CCGBANK) == arcs(after, CCGBANK)


def test_a_long_list_of_names_keeps_its_dependencies():
    names = "{N Al=N {N[conj] ,=, " * 600 + "Bo=N" + " } }" * 600
    before = tree(f"{{ {{NP {names} }} sang=VP[dcl] }}")
    after = with_coordinated_noun_phrases(before)
    assert after != before
    assert extract(after, CCGBANK) == extract(before, CCGBANK)


@pytest.mark.parametrize("name", ["xml", "jigg"])
@pytest.mark.parametrize(("mark", "count"), [(",=,", 2), (";=;", 2), ('"=RQU', 1)])
def test_a_comma_before_a_coordinator_coordinates(name, mark, count):
    derivation = tree(f"{{NP figs=NP {{NP[conj] {mark} {{NP[conj] but=conj nuts=NP }} }} }}")
    text = written(name, derivation)
    assert text.count('rule="conj"') + text.count('type="conj"') == count


@pytest.mark.parametrize(("word", "pos"), [("Taller", "JJR"), ("best", "JJS"), ("sooner", "RBR")])
def test_only_candcs_formats_keep_degrees_in_lemmas(word, pos):
    leaf, kept = Leaf(cat("VP[adj]"), word, pos), word.lower()
    assert f'base="{kept}"' in written("jigg", leaf)
    assert f'lemma="{kept}"' in written("xml", leaf)
    assert f"'{word}', '{kept}'" in written("prolog", leaf)
    assert f"\t{word}\t{kept}\t" not in written("conllu", leaf)


@pytest.mark.parametrize(
    "example",
    [
        *("’s VBZ VP[dcl]/VP[pt] have", "s VBZ (S[q]/VP[pt])/NP have", "'d MD VP[dcl]/VP[pt] have"),
        *("'s VBZ VP[dcl]/VP[pss] be", "'S VBZ VP[dcl]/VP[ng] be", "'s VBZ (S[q]/VP[b])/NP do"),
        *("'d MD VP[dcl]/VP[b] would", "ai VBP VP[dcl]/VP[pt] have", "ai VBP VP[dcl]/NP be"),
        *("re VBP VP[dcl]/NP be", "nt RB ADV not", "'s PRP NP us", "'s POS DET\\NP 's"),
    ],
)
def test_the_lemmas_of_contractions(example):
    word, pos, category, expected = example.split()
    assert leaf_lemma(Leaf(cat(category), word, pos)) == expected


def test_jiggs_several_roots_are_fragments():
    text = written("jigg", tree("{ { old=N/N owls=N } nap=N\\N }"))
    text = text.replace('root="s1_ccg0_sp4"', 'root="s1_ccg0_sp2 s1_ccg0_sp3"')
    assert fragments(from_jigg(text)) == [tree("{ old=N/N owls=N }"), tree("nap=N\\N")]
