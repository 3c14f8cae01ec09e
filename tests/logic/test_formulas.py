import re
import shutil
import subprocess

import pytest
import z3
from hypothesis import given, settings
from nltk.sem import Expression

from tests.formats.samples import awkward, document, phrase, treebank
from tests.formats.test_writers import derivations
from tests.logic.given import name, parse_of, stored, tree
from xccg.errors import InputError
from xccg.formats.auto import read_auto
from xccg.grammar.derivation import Sentence, glue, postorder
from xccg.grammar.numerals import read_number
from xccg.logic.composition import formula, node_terms
from xccg.logic.defaults import type_of
from xccg.logic.lexicon import Lexicon
from xccg.logic.terms import LogicError
from xccg.logic.walks import free_variables

RAN = r"ran VBD S[dcl]\NP"
SAW = r"saw VBD (S[dcl]\NP)/NP"
EVERY_OWL = ("every DT NP[nb]/N", "owl NN N")
TO_GO = (r"to TO (S[to]\NP)/(S[b]\NP)", r"go VB S[b]\NP")
ODD = [
    "x",
    "e1",
    "all",
    "exists",
    "True",
    "assert",
    "C++",
    "a|b",
    "O’Neil",
    "北京",
    "नमस्ते",
    "²",
    "3.5",
]


def control(verb):
    verb_phrase = ((rf"{verb} VBD ((S[dcl]\NP)/(S[to]\NP))/NP", name("Omar")), TO_GO)
    return tree((name("Lena"), verb_phrase))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Every owl hunts.", "all x1.(owl(x1) -> exists e1.(hunt(e1) & subj(e1,x1)))"),
        ("Nina never smokes.", "-exists e1.(smoke(e1) & subj(e1,nina))"),
        ("Lena is taller than Omar.", "greater(tall_degree(lena),tall_degree(omar))"),
        ("Mark Twain is Samuel Clemens.", "(mark_twain = samuel_clemens)"),
        ("There is a unicorn.", "exists x1.unicorn(x1)"),
        ("Did Lena leave?", "exists e1.(leave(e1) & subj(e1,lena))"),
        (
            "What did Lena eat?",
            "exists x1.(asked(x1) & exists e1.(eat(e1) & subj(e1,lena) & obj(e1,x1)))",
        ),
        (
            "Lena might leave.",
            "exists w1.(may(w1) & exists e1.(leave(e1,w1) & subj(e1,lena,w1)))",
        ),
    ],
)
def test_formula(text, expected):
    assert str(formula(parse_of(text).derivation)) == expected


def test_control_follows_the_co_indexation():
    assert "subj(e2,omar,w1)" in str(formula(control("urged")))
    assert "subj(e2,lena,w1)" in str(formula(control("promised")))


def test_raising_and_composition_mean_what_application_does():
    raised = [r"S/(S\NP)", EVERY_OWL]
    composed = ["S[dcl]", ["S[dcl]/NP", raised, SAW], name("Lena")]
    assert formula(tree(composed)) == formula(tree((EVERY_OWL, (SAW, name("Lena")))))


def test_an_argument_cluster_gives_each_pair_its_own_event():
    verb, taker = r"((S[dcl]\NP)/NP)/NP", r"(S\NP)\(((S\NP)/NP)/NP)"

    def cluster(first, second):
        raised = [r"((S\NP)/NP)\(((S\NP)/NP)/NP)", name(first)]
        return [taker, raised, [r"(S\NP)\((S\NP)/NP)", name(second)]]

    both = [taker, cluster("Omar", "Rex"), [f"{taker}[conj]", "and CC conj", cluster("Paul", "Bo")]]
    assert str(formula(tree((name("Lena"), [r"S[dcl]\NP", f"gave VBD {verb}", both])))) == (
        "(exists e1.(give(e1) & subj(e1,lena) & obj(e1,rex) & to(e1,omar))"
        " & exists e2.(give(e2) & subj(e2,lena) & obj(e2,bo) & to(e2,paul)))"
    )


def test_fragments_are_conjoined():
    parts = [tree((name("Lena"), RAN)), tree(name("Omar"))]
    assert str(formula(glue(parts))) == "(exists e1.(run(e1) & subj(e1,lena)) & mentioned(omar))"


def test_each_node_has_a_closed_term_of_its_category_s_type():
    for sentence in list(stored().values())[::7]:
        terms = node_terms(sentence.derivation)
        assert [node for node, _ in terms] == list(postorder(sentence.derivation))
        for node, term in terms:
            assert (term.type, free_variables(term)) == (type_of(node.category), set())
    assert str(node_terms(tree(EVERY_OWL))[1][1]) == r"\x1.owl(x1)"


@settings(max_examples=150)
@given(derivations)
def test_any_tree_has_a_closed_formula_or_an_error(derivation):
    try:
        found = formula(derivation)
    except LogicError as error:
        assert " over " in error.place
    else:
        assert (found.type, free_variables(found)) == ("t", set())


@pytest.mark.parametrize(
    ("derivation", "message"),
    [
        (tree(("we PRP NP", r"nap VBP S\NP")), r"S\NP over 'nap': the logic needs CCGbank's"),
        (phrase([f"w{i}x" for i in range(1100)]), "its formula nests too deeply"),
    ],
    ids=["featureless", "deep"],
)
def test_an_error_names_the_node(derivation, message):
    with pytest.raises(LogicError, match=re.escape(message)):
        formula(derivation)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("two hundred and fifty owls", (250, 4)),
        ("twenty - five owls", (25, 3)),
        ("1,200 owls", (1200, 1)),
        ("3 million two thousand", (3_002_000, 4)),
        ("two and three", (2, 1)),
        ("four - legged", None),
        ("2.5 owls", None),
    ],
)
def test_numerals(words, expected):
    assert read_number(words.split(), 0) == expected


def entries():
    odd = [
        tree((name(word), (rf"{word} VBD (S[dcl]\NP)/NP", ["NP", f"{word} NN N"]))) for word in ODD
    ]
    sentences = [*stored().values(), *treebank(), *(Sentence("odd", each) for each in odd)]
    return [*([sentence] for sentence in sentences), *awkward()]


def read_by_nltk(sentences):
    lines = list(filter(None, document("logic", sentences).splitlines()))
    assert not [line for line in lines if Expression.fromstring(line).free()]
    return len(lines)


def read_by_z3(sentences):
    return sum(len(z3.parse_smt2_string(s)) for s in document("smt", sentences).split("(reset)"))


def eprover(text, *flags):
    if not shutil.which("eprover"):
        pytest.skip("eprover is not installed")
    done = subprocess.run(
        ["eprover", "--tstp-in", *flags], input=text.encode(), capture_output=True
    )
    assert not done.stderr
    return done.stdout.decode()


def test_nltk_and_z3_read_every_formula():
    assert read_by_nltk(entries()) == read_by_z3(entries()) > len(stored()) + len(ODD)


def test_eprover_reads_every_formula():
    assert eprover(document("tptp", entries()), "--prune").count("initial(") > len(stored())


@pytest.mark.parametrize(
    ("premise", "hypothesis", "follows"),
    [
        ("At least five cooks left.", "At least three cooks left.", True),
        ("Exactly three cooks left.", "At most three cooks left.", True),
        ("At least three cooks left.", "At most three cooks left.", False),
    ],
)
def test_the_written_numbers_mean_what_they_say(premise, hypothesis, follows):
    premise, hypothesis = (document("tptp", [[parse_of(t)]]) for t in (premise, hypothesis))
    output = eprover(
        premise + hypothesis.replace("axiom", "conjecture"), "--auto", "--cpu-limit=20"
    )
    assert ("SZS status Theorem" in output) == follows


def test_other_parsers_derivations_have_formulas(shared):
    paths = (shared / "dependencies" / f"{own}.auto.gz" for own in ("ccgweb", "fracas-candc"))
    sentences = [[sentence] for path in paths for sentence in read_auto(path)]
    assert read_by_nltk(sentences) == len(sentences) > 900


def test_a_user_s_entries_and_lists_come_first(tmp_path):
    (path := tmp_path / "own.toml").write_text(
        '[lists]\nimplicative = "urge"\n'
        "[[word]]\nwords = 'owl'\ncategory = 'N'\nterm = '\\x. bird(x) & nocturnal(x)'\n"
    )
    own = Lexicon(path)
    assert "(bird(x1) & nocturnal(x1))" in str(formula(tree((EVERY_OWL, RAN)), own))
    assert "subj(e2,omar))" in str(formula(control("urged"), own))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word = [{category='N', term='\\x y. owl(x) & owl(y)'}]", "word 1: the term has the type"),
        ("word = [{category='N', term='\\x. owl(y)'}]", "word 1: y is not bound"),
        ("word = [{category='N', term='\\x. x(x)'}]", "word 1: an argument of x has"),
        ("word = [{category='N', term='\\x. owl(x'}]", "word 1: expected ')'"),
        ("word = [{category='N/', term='a'}]", "word 1: malformed category"),
        ("word = [{term='\\x. owl(x)'}]", "word 1: the entry needs a category"),
        ("word = [{category='N', term='\\x. {own}(x)'}]", "word 1: 'own' is not one of"),
        ("operator = [{when='never', term='\\p. p'}]", "operator 1: 'never' is not one of"),
        ("silent = [{words='@none'}]", "silent 1: 'none' is not one of"),
        ("silent = [{words=3}]", "silent 1: expected tables"),
        ("words = []", "'words' is not one of"),
        ("[definitions]\nBind = 'True'", "definition Bind: its name must be new"),
        ("word = [", "own.toml: "),
    ],
)
def test_a_fault_in_a_lexicon_names_its_entry(tmp_path, text, message):
    (path := tmp_path / "own.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        Lexicon(path)
