"""The JSON that lambeq's `CCGTree.from_json` reads, a tree to a line."""

import functools
import math
import re

from xccg.formats.dialect import rule_name, spelt_out
from xccg.formats.escaping import json_text
from xccg.formats.jsonl import names
from xccg.grammar.category import (
    Atom,
    Category,
    Functor,
    featureless,
    is_punctuation,
    map_atoms,
    spine,
)
from xccg.grammar.combinators import CONJ, RIGHT
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, fragments, postorder
from xccg.grammar.steps import step_at

_RULES = {"lex": "U", "glue": "UNK", "funny": "CONJ", "ltc": "LP", "rtc": "RP"}
"""The others are C&C's names in capitals."""


def _atom(atom: Atom) -> Atom:
    if is_punctuation(atom):
        return Atom("punc")
    return Atom("p" if atom.name == "PP" else re.sub(r"[()/\\]", "_", atom.name.lower()))


@functools.lru_cache(maxsize=1 << 14)
def _type(category: Category) -> str:
    """lambeq has no features and no undirected slash."""
    return json_text(map_atoms(spelt_out(category), _atom).text.replace("|", "/"))


def _leaf(_: int, leaf: Leaf) -> str:
    return f'{{"type": {_type(leaf.category)}, "rule": "L", "text": {json_text(leaf.word)}}}'


def _branch(category: Category, rule: str, *children: str) -> str:
    # Put together as text, because `json.dumps` recurses.
    return f'{{"type": {_type(category)}, "rule": "{rule}", "children": [{", ".join(children)}]}}'


def _raising(parent: Category, child: Category) -> str:
    r"""Topicalisation, `T/(T/A)`, is only a change of type to lambeq."""
    assert isinstance(parent, Functor)
    for rule, outer, inner in (("FTR", "/", "\\"), ("BTR", "\\", "/")):
        raised = Functor(parent.result, outer, Functor(parent.result, inner, child))
        if featureless(raised) == featureless(parent):
            return rule
    return "U"


def _overwritten(derivation: Derivation) -> set[int]:
    """The ids of the raised nodes whose result lambeq will replace.

    It removes a change of type by handing the new result down through the functors. That leaves a
    raised category ill-formed, except as the left child of `fc`, where it changes the right too.
    """
    changed, found = set(), set()
    for node in reversed([*postorder(derivation)]):
        if isinstance(node, Leaf):
            continue
        name, side = rule_name(step_at(node)), node.rule.functor
        if name == "tr" and id(node) in changed:
            found.add(id(node))
        if name in ("lex", "ltc", "rtc") or id(node) in changed:
            child = node.children[node.head if side is None else side]
            is_mended = name == "fc" and isinstance(child, Node) and child.rule.name == "tr"
            if name != "conj":
                changed.add(id(node.children[RIGHT] if is_mended else child))
    return found


def _passes_both_ways(node: Node) -> bool:
    """Whether it composes harmonically over slashes that differ, which lambeq's rules cannot."""
    name, functor, degree = node.rule
    if name not in ("gfc", "gbc") or functor is None:
        return False
    return len({part.slash for part in spine(node.children[1 - functor].category)[:degree]}) > 1


def _node(node: Node, children: list[str], overwritten: set[int]) -> str:
    name, parent = rule_name(step_at(node)), spelt_out(node.category)
    left, right = spelt_out(node.children[0].category), spelt_out(node.children[-1].category)
    if name == "tr":
        return _branch(
            parent, "U" if id(node) in overwritten else _raising(parent, left), *children
        )
    is_odd_conj = name == "conj" and left != CONJ and not is_punctuation(left)
    if name in ("appo", "other") or is_odd_conj or _passes_both_ways(node):
        # lambeq has no such rule, so the child that is not the head changes type and applies.
        if node.head == RIGHT:
            changed = _branch(Functor(parent, "/", right), "U", children[0])
            return _branch(parent, "FA", changed, children[1])
        changed = _branch(Functor(parent, "\\", left), "U", children[1])
        return _branch(parent, "BA", children[0], changed)
    if name in ("ltc", "rtc"):
        children[node.head] = _branch(parent, "U", children[node.head])
    return _branch(parent, _RULES.get(name, name.upper()), *children)


def format_lambeq(sentence: Sentence) -> str:
    """The root also has an id and a score, which lambeq ignores."""
    keys = names(sentence.id, sentence.record)
    if sentence.score is not None and math.isfinite(sentence.score):
        keys["score"] = sentence.score
    if (count := len(fragments(sentence.derivation))) > 1:
        keys["error"] = f"the parse is in {count} fragments"
    node = functools.partial(_node, overwritten=_overwritten(sentence.derivation))
    return f"{json_text(keys)[:-1]}, {fold(sentence.derivation, _leaf, node)[1:]}\n"
