"""A short way to write derivations and dependencies in tests."""

import re

from xccg.grammar.category import parse_category
from xccg.grammar.combinators import combine
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Leaf, Node, leaves

_ABBREVIATIONS = {"ADV": r"((S\NP)\(S\NP))", "DET": "(NP[nb]/N)", "VP": r"(S\NP)"}


def cat(text):
    r"""A category, in which `VP[f]` is `S[f]\NP`, `ADV` is `VP\VP` and `DET` is `NP[nb]/N`."""
    text = re.sub(r"VP\[(?!conj)(\w+)\]", r"(S[\1]\\NP)", text)
    return parse_category(re.sub("ADV|DET|VP", lambda match: _ABBREVIATIONS[match[0]], text))


def tree(text):
    """A leaf is `word=category`. A node is `{category ... }`, or `{ ... }` for the plainest."""
    stack = [("", [])]
    for token in text.replace("}", " } ").split():
        if token.startswith("{"):
            stack.append((token[1:], []))
        elif token == "}":
            label, children = stack.pop()
            category = cat(label) if label else combine(*(c.category for c in children))[0][1]
            stack[-1][1].append(Node(category, tuple(children)))
        else:
            word, category = token.rsplit("=", 1)
            stack[-1][1].append(Leaf(cat(category), word, "XX"))
    ((_, (root,)),) = stack
    return root


def arcs(text, conventions):
    """The tree's dependencies, each as `predicate.slot>argument`, sorted."""
    derivation = tree(text)
    words = [leaf.word for leaf in leaves(derivation)]
    found = extract(derivation, conventions)
    return sorted(f"{words[d.predicate]}.{d.slot}>{words[d.argument]}" for d in found)
