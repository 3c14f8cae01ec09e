"""Gives our output to lambeq. `.ci/consumers` installs it and runs this."""

import json

import pytest
from lambeq import AtomicType, CCGBankParser, CCGTree

from tests.formats.samples import PRINTABLE, RULES, WE_NAP, awkward, document, phrase, treebank
from tests.grammar.notation import tree
from xccg import XccgError, load
from xccg.experiments.report.diagrams import as_drawn, intended, labelled
from xccg.grammar.category import is_punctuation
from xccg.grammar.derivation import Sentence, leaves
from xccg.lambeq import XccgParser


def words(diagram):
    return [box.name for box in diagram.boxes if type(box).__name__ == "Word"]


@pytest.mark.parametrize("derivation", [*RULES, phrase(PRINTABLE)])
def test_every_rule_makes_a_diagram(derivation):
    diagram = CCGTree.from_json(document("lambeq", [[Sentence("1", derivation)]])).to_diagram()
    expected = [leaf.word for leaf in leaves(derivation) if not is_punctuation(leaf.category)]
    # lambeq keeps a comma only where it coordinates.
    assert [w for w in words(diagram) if w != ","] == [w for w in expected if w != ","]
    assert diagram.cod in (AtomicType.SENTENCE, AtomicType.NOUN)


def cups(text):
    """The pairs of words that a wire joins, and the words whose wires come out."""
    line = document("lambeq", [[Sentence("1", tree(text))]])
    diagram = CCGTree.from_json(line).to_diagram()
    wires, ends = [], {}
    for index, (box, at) in enumerate(zip(diagram.boxes, diagram.offsets, strict=True)):
        taken, kind = wires[at : at + len(box.dom)], type(box).__name__
        made = {"Swap": taken[::-1], "Word": [box.name] * len(box.cod)}.get(kind)
        wires[at : at + len(box.dom)] = [index] * len(box.cod) if made is None else made
        if kind == "Cup":
            ends[index] = taken
    ends |= {-at: [wire, "out"] for at, wire in enumerate(wires, 1)}
    for cap in {end for pair in ends.values() for end in pair if isinstance(end, int)}:
        both = [ends.pop(key) for key in list(ends) if cap in ends[key]]
        ends[cap] = [end for pair in both for end in pair if end != cap]
    return {"-".join(sorted(pair)) for pair in ends.values()}


THAT, WE, ATE = r"that=(NP\NP)/(S[dcl]/NP)", "{S/VP we=NP }", "ate=VP[dcl]/NP"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{{ figs=NP {{ {THAT} {{ {WE} {ATE} }} }} }}", "figs-that out-that ate-that ate-we"),
        (rf"{{ figs=NP {{NP\NP {{ {WE} {ATE} }} }} }}", "ate-figs ate-out ate-we"),
        (
            rf"{{ figs=NP {{NP\NP {{ {WE} {{ can=VP[dcl]/VP[b] eat=VP[b]/NP }} }} }} }}",
            "eat-figs can-out can-we can-eat",
        ),
        (
            rf"{{ figs=NP {{NP\NP {{ {{ {WE} can=VP[dcl]/VP[b] }} eat=VP[b]/NP }} }} }}",
            "eat-figs can-out can-we can-eat",
        ),
        (
            rf"{{ figs=NP {{NP\NP {{ {{S/VP {WE} ,=, }} {ATE} }} }} }}",
            "ate-figs ate-we out-we",
        ),
        (
            r"{ men=NP {NP\NP { eating=VP[ng]/NP {VP\(VP/NP) figs=NP } } } }",
            "eating-figs figs-men figs-out",
        ),
        (
            r"{ we=NP { { told=VP[dcl]/NP then=S\S } Bo=NP } }",
            "then-told Bo-then then-we out-then",
        ),
    ],
)
def test_the_wires_of_composed_and_raised_phrases(text, expected):
    assert cups(text) == set(expected.split())


def test_a_raised_argument_inside_a_reduced_relative():
    verb = r"{VP[dcl]/NP put=(VP[dcl]/PP)/NP {VP\(VP/PP) away=PP } }"
    found = cups(rf"{{ figs=NP {{NP\NP {{ {WE} {verb} }} }} }}")
    assert found == {"figs-put", "away-put", "away-we", "away-out"}


def test_every_line_loads():
    lines = document("lambeq", awkward()).splitlines()
    trees = [CCGTree.from_json(json.loads(line)) for line in lines]
    assert (trees.count(None), trees[-1].text) == (1, "We napped figs We napped")


def test_auto_loads_as_a_section_of_ccgbank(tmp_path):
    sentences = [s for s in treebank()[:40] if "QU" not in document("auto", [[s]])]
    sentences += [Sentence("a", WE_NAP, -1.0), Sentence("b", phrase(PRINTABLE))]
    (folder := tmp_path / "data/AUTO/00").mkdir(parents=True)
    (folder / "a.auto").write_bytes(document("auto", [[s] for s in sentences]).encode())
    trees = CCGBankParser(tmp_path).section2trees(0).values()
    assert [len(tree.text.split()) for tree in trees] == [
        len(leaves(s.derivation)) for s in sentences
    ]


@pytest.fixture(scope="module")
def parser():
    return XccgParser(root_cats=["S"], verbose="suppress")


def test_a_sentence_becomes_a_diagram(parser):
    diagram = parser.sentence2diagram("she  doesn't like the\tsauce")
    assert words(diagram) == ["she", "doesn't", "like", "the", "sauce"]
    assert diagram.cod == AtomicType.SENTENCE
    assert parser.sentence2diagram(words(diagram), tokenised=True) == diagram


def test_bobcats_arguments(caplog):
    options = {"model_name_or_path": "bobcat", "device": "cuda:0", "batch_size": 1}
    parser = XccgParser(root_cats=[r"S\NP"], verbose="suppress", **options)
    assert str(parser.sentence2tree("eat the sauce").biclosed_type) == r"s\np"
    assert "JAX runs on the cpu" in caplog.text
    for wrong in ({"device": "abacus"}, {"batch_size": 0}, {"model": "ccg", **options}):
        with pytest.raises(XccgError):
            XccgParser(**wrong)


def test_a_failure_raises_or_gives_none(parser):
    batch = ["", "we like the sauce"]
    first, second = parser.sentences2trees(batch, suppress_exceptions=True)
    assert (first, second.text) == (None, batch[1])
    with pytest.raises(XccgError):
        parser.sentences2diagrams(batch)
    with pytest.raises(ValueError, match="list of token lists"):
        parser.sentences2trees(batch, tokenised=True)


def test_a_wrong_type_is_an_xccg_error(parser):
    for options in ({"batch_size": "4"}, {"root_cats": 5}):
        with pytest.raises(XccgError, match=next(iter(options))):
            XccgParser(**options)
    for sentences, tokenised in ((5, False), ([5], False), ([5], True)):
        with pytest.raises(XccgError, match="must be a list"):
            parser.sentences2trees(sentences, tokenised)


def test_nine_object_relatives_in_ten_get_their_diagram():
    right, sentences = intended(load(), "object_relatives.txt")
    assert right >= 0.9 * sentences > 50


def test_a_span_on_the_pronoun_mends_a_bare_relative():
    sentences, wanted = zip(*labelled("bare_relatives.txt"), strict=True)
    spans = [[(1, 2, r"(NP\NP)/(S[dcl]/NP)")]] * len(sentences)
    lists = load().parse(sentences, root=["S", "NP"], spans=spans)
    assert [as_drawn(best.supertags) for best, *_ in lists] == list(map(as_drawn, wanted))
