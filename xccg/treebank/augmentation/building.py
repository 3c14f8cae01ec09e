"""Puts derivations together, and takes phrases out of them, in the converter's shapes."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from xccg.grammar.category import Category, Conjunct, Functor, is_modifier, parse_category, spine
from xccg.grammar.derivation import Derivation, Leaf, Node

T = TypeVar("T")


class Unfit(Exception):
    """The clause or phrase that was drawn cannot make this kind of sentence. Another may."""


def require(value: T | None) -> T:
    """Gives the value back, or raises `Unfit` if it is None, false or empty."""
    if not value:
        raise Unfit
    return value


@functools.cache
def cat(text: str) -> Category:
    r"""A category in which `VP` stands for `S\NP`, and `VP[f]` likewise."""
    return parse_category(re.sub(r"VP(\[\w+\])?", r"(S\1\\NP)", text))


NP, N, PP, CLAUSE, PREDICATE = map(cat, ("NP", "N", "PP", "S[dcl]", "VP[dcl]"))
ADJECTIVAL, ADVERBIAL, ADNOMINAL = map(cat, ("VP[adj]", r"VP\VP", r"NP\NP"))
VERB_PHRASES = frozenset(cat(f"VP[{f}]") for f in ("dcl", "b", "to", "ng", "pss", "pt", "adj"))
COMMA = Leaf(cat(","), ",", ",")
THE = Leaf(cat("NP[nb]/N"), "the", "DT")
IT, YOU = Leaf(NP, "it", "PRP"), Leaf(NP, "you", "PRP")
_PASSABLE = VERB_PHRASES | {PP, CLAUSE, cat("S[em]")}
_RAISABLE = (PP, ADJECTIVAL, cat("VP[to]"))
Path = list[tuple[Node, int]]
"""The nodes above a constituent from the root down, each with the child that leads to it."""


def word(category: str, text: str, pos: str) -> Leaf:
    return Leaf(cat(category), text, pos)


def forward(functor: Derivation, *arguments: Derivation) -> Derivation:
    """Applies a functor to each of the arguments on its right."""
    for argument in arguments:
        result = spine(functor.category)[0].result
        result = NP if result.text == "NP[nb]" else result
        if is_modifier(functor.category):
            result = argument.category
        functor = Node(result, (functor, argument))
    return functor


def modified(head: Derivation, *after: Derivation) -> Derivation:
    """A phrase with modifiers or marks after it."""
    for modifier in after:
        head = Node(head.category, (head, modifier))
    return head


def determined(determiner: Derivation | None, noun: Derivation) -> Derivation:
    return forward(determiner, noun) if determiner else Node(NP, (noun,))


def coordinated(left: Derivation, conjunction: str, right: Derivation, comma: bool) -> Derivation:
    conjunct = Node(Conjunct(right.category), (word("conj", conjunction, "CC"), right))
    return modified(left, Node(conjunct.category, (COMMA, conjunct)) if comma else conjunct)


def raised(argument: Derivation, over: Category) -> Derivation:
    r"""`A => T\(T/A)`."""
    return Node(Functor(over, "\\", Functor(over, "/", argument.category)), (argument,))


def substituted(path: Path, new: Derivation) -> Derivation:
    """The root of the path, with `new` in the place that the path leads to."""
    for node, side in reversed(path):
        new = Node(node.category, (*node.children[:side], new, *node.children[side + 1 :]))
    return new


def prepositional(phrase: Derivation) -> tuple[Leaf, Derivation] | None:
    """The preposition and the object of a phrase that has no more than those."""
    match phrase:
        case Node(_, (Leaf(pos="IN" | "TO") as preposition, noun)) if noun.category == NP:
            return preposition, noun
    return None


def as_complement(preposition: Leaf) -> Leaf:
    return word("PP/NP", preposition.word, preposition.pos)


def _seeking_pp(phrase: Derivation) -> Derivation | None:
    """A verb phrase whose verb takes one more complement, after those that it has."""

    def widened(category: Category) -> Category:
        if isinstance(category, Functor) and category.slash == "/":
            return Functor(widened(category.result), "/", category.argument)
        return Functor(category, "/", PP)

    if isinstance(phrase, Leaf):
        verbal = phrase.pos.startswith(("VB", "JJ")) and not is_modifier(phrase.category)
        return Leaf(widened(phrase.category), phrase.word, phrase.pos) if verbal else None
    left, right = phrase.children[0], phrase.children[-1]
    particle = isinstance(right, Leaf) and right.pos == "RP"
    if (particle or right.category == NP) and left is not right and (head := _seeking_pp(left)):
        return Node(widened(phrase.category), (head, right))
    return None


class Gap(NamedTuple):
    """A phrase without one of its arguments, which it now seeks on its right."""

    rest: Derivation
    filler: Derivation
    preposition: str = ""
    """The one that it strands."""
    final: bool = True
    """Whether the filler ended the phrase."""


def gaps(phrase: Derivation, wanted: Category = NP) -> Iterator[Gap]:
    """Each way to extract an argument from a short clause or verb phrase."""
    if isinstance(phrase, Leaf) or len(phrase.children) != 2:
        return
    left, right = phrase.children
    lacking, rule = Functor(phrase.category, "/", wanted), phrase.rule.name
    if rule == "fa":
        if left.category == lacking:
            stranded = left.word if isinstance(left, Leaf) and phrase.category == PP else ""
            yield Gap(left, right, stranded)
        elif right.category in _PASSABLE:
            for gap in gaps(right, wanted):
                yield gap._replace(rest=Node(lacking, (left, gap.rest)))
        if right.category in _RAISABLE and phrase.category in VERB_PHRASES:
            for gap in gaps(left, wanted):
                rest = Node(lacking, (gap.rest, raised(right, cat("VP"))))
                yield gap._replace(rest=rest, final=False)
    elif rule == "ba" and phrase.child_categories == (NP, PREDICATE):
        for gap in gaps(right, wanted):
            yield gap._replace(rest=Node(lacking, (Node(cat("S/VP"), (left,)), gap.rest)))
    elif rule == "ba" and phrase.category in VERB_PHRASES:
        if right.category == ADVERBIAL:
            for gap in gaps(left, wanted):
                yield gap._replace(rest=Node(lacking, (gap.rest, right)), final=False)
        # A stranded preposition heads a complement, whatever its phrase was before.
        if wanted == NP and (parts := prepositional(right)) and (head := _seeking_pp(left)):
            yield Gap(Node(lacking, (head, as_complement(parts[0]))), parts[1], parts[0].word)
