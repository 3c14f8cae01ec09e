"""Universal parts of speech, from Penn tags and lexical categories."""

from xccg.grammar.category import is_punctuation, spine, target
from xccg.grammar.derivation import Leaf
from xccg.grammar.lemmas import clause_features, leaf_lemma

_PENN = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP TO",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ", . : ; `` '' ' \" ( ) -LRB- -RRB- -LSB- -RSB- LRB RRB LQU RQU HYPH NFP",
    "SCONJ": "",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD GW XX",
}
_UNIVERSAL = {tag: name for name, tags in _PENN.items() for tag in (name, *tags.split())}


def is_tag(text: str) -> bool:
    """Whether it is a Penn tag or a universal one."""
    return text in _UNIVERSAL


def upos(leaf: Leaf) -> str:
    """A universal tag stays. Where a Penn tag covers two, the word's category tells them apart."""
    if leaf.pos in _PENN:
        return leaf.pos
    name, base = _UNIVERSAL.get(leaf.pos, "X"), leaf_lemma(leaf)
    arguments = [functor.argument for functor in spine(leaf.category)]
    clauses = clause_features(leaf.category) - {None, "adj"}
    if name == "X" and is_punctuation(leaf.category):
        return "PUNCT"
    if name == "VERB":
        is_existential = any(a.text == "NP[thr]" for a in arguments)
        helps = (base == "have" and "pt" in clauses) or (base == "do" and "b" in clauses)
        return "AUX" if helps or (base == "be" and not is_existential) else name
    if name == "ADP" and clauses:
        return "PART" if leaf.pos == "TO" and "b" in clauses else "SCONJ"
    if name == "DET" and (not arguments or target(arguments[0]).name == "S"):
        return "PRON"
    return "PART" if (name, base) == ("ADV", "not") else name
