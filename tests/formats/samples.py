"""Parses that strain a writer, and whole files of them."""

from tests.grammar.notation import cat, tree
from xccg.formats.auto import read_auto
from xccg.formats.writers import FORMATS
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.derivation import Leaf, Node, Sentence, Unparsed, glue
from xccg.treebank.corpora import SAMPLE

CCGBANK = CONVENTIONS["ccgbank"]
WE_NAP = Node(cat("S[dcl]"), (Leaf(cat("NP"), "We", "PRP"), Leaf(cat("VP[dcl]"), "napped", "VBD")))
PRINTABLE = [
    *("f(x", ":-)", "a\\b", "a\\", "a|b", "#", "it's", "<script>", "&", "50%", "🙂", "語", "Zoë"),
    *('"', "''", "$", "{x}", "~^_", "--", "]]>", "&amp;", "[1]", "*", "%", ".", ",", "_", "<c>"),
    *("\\end{document}", "</svg>", "ID=1", "¿ą°", "x" * 300),
]
UNPRINTABLE = ["a b", "\t", "a\nb", "\r", "\0", "\x1b[2J", "\x7f", "\x85", "\u2028", "\ud800"]
RULES = [
    tree(text)
    for text in (
        "{ { {NP {N Ann=N {N[conj] and=conj Bo=N } } } sang=VP[dcl] } .=. }",
        "{NP figs=NP {NP[conj] ,=, {NP[conj] and=conj nuts=NP } } }",
        "{NP figs=NP {NP[conj] ,=, nuts=NP } }",
        "{NP figs=NP {NP[conj] and=conj dry=VP[adj] } }",
        "{NP figs=NP {NP[conj] ,=, dry=VP[adj] } }",
        r"{ figs=NP {NP\NP { {S/VP we=NP } ate=VP[dcl]/NP } } }",
        r"{ we=NP { {VP[dcl]/VP[b] did=VP[dcl]/VP[b] not=ADV } nap=VP[b] } }",
        r"{ we=NP { { { gave=(VP[dcl]/NP)/NP back=ADV } Bo=NP } figs=NP } }",
        r"{ we=NP { { { may=VP[dcl]/VP[b] give=(VP[b]/NP)/NP } Bo=NP } figs=NP } }",
        r"{ we=NP { ate=VP[dcl]/NP {VP\(VP/NP) figs=NP } } }",
        r"{ {S/S Monday=NP ,=, } { we=NP left=VP[dcl] } }",
        r"{ we=NP { left=VP[dcl] {ADV ,=, Monday=NP } } }",
        "{NP Bo=NP baker=NP }",
        "{N and=conj nuts=N }",
        "{S[dcl] figs=NP dry=PP }",
        "Figs=N",
    )
]
"""Between them, they have every kind of node."""


def phrase(words):
    """Each word modifies all that follows it, so the tree is as deep as it is long."""
    derivation = Leaf(cat("N"), words[-1], "NNS")
    for word in reversed(words[:-1]):
        derivation = Node(cat("N"), (Leaf(cat("N/N"), word, "JJ"), derivation))
    return derivation


def treebank():
    return list(read_auto(SAMPLE / "dev.auto"))


def awkward():
    """Entries of every kind. An n-best list is a list."""
    return [
        *([Sentence(f"rule.{i}", derivation)] for i, derivation in enumerate(RULES)),
        [Sentence("words", phrase(PRINTABLE), -1.5)],
        [Sentence("controls", phrase(UNPRINTABLE), -2.0)],
        Unparsed("7", "it has <1,001> tokens & 100% is\ntoo many"),
        [Sentence("<a\"b'&%\\>", WE_NAP, score, [(0, 2), (3, 9)], "r 1") for score in (-1.0, -2.0)],
        [Sentence("9", glue([WE_NAP, phrase(["figs"]), WE_NAP]), -3.0)],
    ]


def document(name, entries):
    form = FORMATS[name]
    texts = (
        form.unparsed(*entry) if isinstance(entry, Unparsed) else form.write(entry, CCGBANK)
        for entry in entries
    )
    return "".join(form.document(texts))
