"""The rule set of the C&C parser, which the paper uses, with results in CCGbank's notation.

Eisner's normal-form constraints are left out: they depend on how a child was derived, and these
rules see only its category.
"""

from collections.abc import Iterator

from xccg.grammar.category import (
    Category,
    Conjunct,
    featureless,
    is_punctuation,
    parse_category,
    spine,
    target,
)
from xccg.grammar.combinators import CONJ, Rule, combine
from xccg.grammar.unification import unify

_Table = dict[Category, list[Category]]


def _table(rows: dict[str, str]) -> _Table:
    return {parse_category(k): [parse_category(c) for c in v.split()] for k, v in rows.items()}


_TYPE_CHANGES = _table(
    {
        "N": "NP",
        "NP": r"NP/(NP\NP)",
        "S[dcl]": r"NP\NP S\S",
        "S[dcl]/NP": r"NP\NP",
        r"S[dcl]\NP": r"NP\NP",
        r"S[pss]\NP": r"NP\NP (S\NP)\(S\NP) S/S",
        r"S[adj]\NP": r"NP\NP (S\NP)\(S\NP) S/S",
        r"S[to]\NP": r"NP\NP N\N (S\NP)\(S\NP) S/S",
        r"S[ng]\NP": r"NP NP\NP (S\NP)\(S\NP) (S\NP)/(S\NP) S/S S\S",
        r"(S[to]\NP)/NP": r"NP\NP",
    }
)
_RAISED = _table(
    {
        "NP": r"""
            S/(S\NP) S/(S/NP) (S\NP)\((S\NP)/NP)
            ((S\NP)/NP)\(((S\NP)/NP)/NP) ((S\NP)/PP)\(((S\NP)/PP)/NP)
            ((S\NP)/(S[to]\NP))\(((S\NP)/(S[to]\NP))/NP)
            ((S\NP)/(S[adj]\NP))\(((S\NP)/(S[adj]\NP))/NP)
        """,
        "PP": r"(S\NP)\((S\NP)/PP)",
        r"S[adj]\NP": r"(S\NP)\((S\NP)/(S[adj]\NP))",
        r"S[to]\NP": r"(S\NP)\((S\NP)/(S[to]\NP))",
    }
)
_AFTER_COMMA = _table({"NP": r"(S\NP)\(S\NP)"})
_BEFORE_COMMA = _table(
    {
        "NP": "S/S",
        r"S[dcl]\S[dcl]": "S/S",
        "S[dcl]/S[dcl]": r"S/S (S\NP)/(S\NP) (S\NP)\(S\NP) S\S",
    }
)
_COORDINATED_BY = {
    ",": {"N", "NP", "S", r"S\NP", r"NP\NP", "N/N", r"(S\NP)\(S\NP)"},
    ";": {"NP", "S", r"S\NP"},
}
_IN_APPOSITION = _table({"NP": "NP", "S[dcl]": "S[dcl]"})


def _look_up(table: _Table, category: Category) -> list[Category]:
    if isinstance(category, Conjunct):
        return []
    return next((results for key, results in table.items() if unify(key, category)), [])


def _is_raised(category: Category) -> bool:
    return any(category in results for results in _RAISED.values())


def _allows(rule: Rule, functor: Category, other: Category) -> bool:
    """C&C's restrictions on application and composition."""
    shared = featureless(spine(functor)[0].argument).text
    match rule.name:
        case "fa" | "ba":
            return not _is_raised(other)
        case "fc":
            return True
        case "bc" | "bx":
            return shared not in ("N", "NP")
        case "gfc" | "gbx":
            forward = all(passed.slash == "/" for passed in spine(other)[: rule.degree])
            return forward and shared == r"S\NP" and target(other).feature is not None
        case "gbc":
            return (other.text, functor.text) == (r"(S[dcl]\S[dcl])\NP", r"S\S")
    return False


def _combinatory(left: Category, right: Category) -> Iterator[Category]:
    children = left, right
    for rule, result in combine(left, right):
        if rule.functor is not None:
            if _allows(rule, children[rule.functor], children[1 - rule.functor]):
                yield result
        elif rule.name == "coord" and isinstance(right, Conjunct):
            yield result


def _coordinating(left: Category, right: Category) -> Iterator[Category]:
    by_word = left == CONJ and not (is_punctuation(right) or _is_raised(right))
    by_punctuation = featureless(right).text in _COORDINATED_BY.get(left.text, ())
    if (by_word or by_punctuation) and not isinstance(right, Conjunct):
        yield Conjunct(right)
    if left == CONJ and right.text == "N":
        yield right
    if _look_up(_IN_APPOSITION, left) == (results := _look_up(_IN_APPOSITION, right)):
        yield from results


def _punctuating(left: Category, right: Category) -> Iterator[Category]:
    if CONJ in (left, right) or is_punctuation(left) == is_punctuation(right):
        return
    if is_punctuation(right):
        yield left
    elif left.text != ".":
        yield right
    if left.text == ",":
        yield from _look_up(_AFTER_COMMA, right)
    if right.text == ",":
        yield from _look_up(_BEFORE_COMMA, left)


def binary_results(left: Category, right: Category) -> Iterator[Category]:
    """Each category that the pair may become, once."""
    kinds = _combinatory, _coordinating, _punctuating
    return iter(dict.fromkeys(result for kind in kinds for result in kind(left, right)))


def unary_results(child: Category) -> Iterator[Category]:
    """Each category that type-changing or type-raising makes of the child."""
    yield from _look_up(_TYPE_CHANGES, child)
    yield from _look_up(_RAISED, child)
