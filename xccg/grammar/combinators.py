"""The rules of CCG, written once over category values."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from xccg.grammar.category import (
    Atom,
    Category,
    Conjunct,
    Functor,
    featureless,
    is_cluster,
    is_modifier,
    is_punctuation,
    is_raised,
    passes_head,
    spine,
    unmarked,
)
from xccg.grammar.unification import bind, unify, with_variables

LEFT, RIGHT = 0, 1
MAX_DEGREE = 3
CONJ = Atom("conj")
GLUE = Atom("GLUE")
"""The category of a node that only joins fragments."""


class Rule(NamedTuple):
    """The rule by which a node follows from its children. It prints as its name.

    The names are those of the C&C parser, where it has one:

    - `fa` and `ba` are forward and backward application.
    - `fc` and `bc` are harmonic composition, and `fx` and `bx` are crossed composition. The name
      starts with `g` if more than one argument is passed on.
    - In `conj`, a coordinator or a comma takes the right conjunct. In `coord`, two conjuncts join.
    - `lp` and `rp` absorb punctuation. `ltc` and `rtc` also change the category as they do so.
    - `tr` is type-raising, and `lex` is unary type-changing.
    - `glue` joins fragments, and `other` is a binary node that follows none of these rules.

    Attributes:
        name: One of the names above.
        functor: In application and composition, the index of the child that takes the other child
            as its argument.
        degree: In composition, how many arguments of the other child pass on to the result.

    Examples:
        >>> clause.rule
        Rule(name='ba', functor=1, degree=0)
    """

    name: str
    functor: int | None = None
    degree: int = 0

    def __str__(self) -> str:
        return self.name


def compose(functor: Category, other: Category, slash: str, degree: int) -> Category | None:
    """`X/Y  Y|Z1…|Zd  =>  X|Z1…|Zd` and its mirror image. Degree 0 is application."""
    functor, other = with_variables(functor), with_variables(other)
    passed = spine(other)[:degree]
    if not isinstance(functor, Functor) or functor.slash not in (slash, "|"):
        return None
    if isinstance(other, Conjunct) or len(passed) < degree:
        return None
    argument = passed[-1].result if passed else other
    if (values := unify(functor.argument, argument)) is None:
        return None
    if is_modifier(functor) and not passed:
        return bind(argument, values[1])
    result = bind(functor.result, values[0])
    for outer in reversed(passed):
        result = Functor(result, outer.slash, bind(outer.argument, values[1]))
    # In CCGbank, [nb] marks only the determiner's own category.
    return Atom("NP") if result.text == "NP[nb]" else result


def _compositions(left: Category, right: Category, degree: int) -> Iterator[tuple[Rule, Category]]:
    for side, functor, other, slash in ((LEFT, left, right, "/"), (RIGHT, right, left, "\\")):
        if (result := compose(functor, other, slash, degree)) is not None:
            kind = "a" if degree == 0 else "c" if spine(other)[degree - 1].slash == slash else "x"
            yield Rule("g" * (degree > 1) + "fb"[side] + kind, side, degree), result


def _coordinations(left: Category, right: Category) -> Iterator[tuple[Rule, Category]]:
    if isinstance(right, Conjunct):
        if not isinstance(left, Conjunct) and unify(left, right.category):
            yield Rule("coord"), left
    elif left == CONJ or (is_punctuation(left) and not is_punctuation(right)):
        yield Rule("conj"), Conjunct(right)
        yield Rule("conj"), Functor(right, "\\", right)  # As C&C and EasyCCG write it.
    if left == CONJ:
        yield Rule("conj"), right  # As ud2ccg writes it, with `X X => X` above.
    elif left == right and not is_punctuation(left):
        yield Rule("coord"), left


@functools.lru_cache(maxsize=1 << 16)
def combine(left: Category, right: Category) -> tuple[tuple[Rule, Category], ...]:
    """Every way in which two adjacent categories combine, the plainest first."""
    found = [way for degree in range(MAX_DEGREE + 1) for way in _compositions(left, right, degree)]
    if is_punctuation(right):
        found.append((Rule("rp"), left))
    if is_punctuation(left):
        found.append((Rule("lp"), right))
    return (*found, *_coordinations(left, right))


def _is_conjunct_of(parent: Category, child: Category) -> bool:
    r"""Whether the two are `X\X` and `X[conj]`, the two ways to write one thing."""
    return isinstance(child, Conjunct) and featureless(parent) == featureless(
        Functor(child.category, "\\", child.category)
    )


@functools.lru_cache(maxsize=1 << 16)
def classify(parent: Category, *children: Category) -> Rule:
    """The rule behind a node. Treebanks are loose with features, so shape alone may decide."""
    if len(children) == 1:
        raises = is_raised(parent) and spine(spine(parent)[0].argument)[0].argument
        return Rule("tr" if raises and unify(raises, children[0]) else "lex")
    if parent == GLUE:
        return Rule("glue")
    left, right = children
    # Beside punctuation, it is the features that tell a new adjunct from absorption.
    strict = with_variables(parent) != parent and (is_punctuation(left) or is_punctuation(right))
    for view in (bind,) if strict else (bind, featureless):
        for rule, result in combine(view(left), view(right)):
            if view(result) == view(parent):
                return rule
    if is_modifier(parent) and any(_is_conjunct_of(parent, child) for child in children):
        return Rule("conj")
    if is_punctuation(left):
        return Rule("ltc")
    return Rule("rtc" if is_punctuation(right) else "other")


def defers(functor: Category) -> bool:
    """Whether the head of its result comes from its argument."""
    return passes_head(functor) or is_raised(functor) or is_cluster(functor)


def head_child(parent: Category, *children: Category) -> int:
    """The child that supplies a node's head word, judged by the categories alone."""
    rule = classify(parent, *children)
    if rule.functor is not None:
        return 1 - rule.functor if defers(children[rule.functor]) else rule.functor
    if rule.name == "other":
        left, right = children
        return RIGHT if left == CONJ or unmarked(parent) == unmarked(right) != left else LEFT
    if rule.name == "conj" and isinstance(children[LEFT], Conjunct):
        return LEFT
    return RIGHT if rule.name in ("conj", "lp", "ltc") else LEFT
