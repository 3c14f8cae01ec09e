"""The closed list of rules that converted derivations use."""

import functools
import itertools

from xccg.grammar.category import Category, Conjunct, is_punctuation, parse_category
from xccg.grammar.combinators import CONJ, classify


def _categories(text: str) -> list[Category]:
    return [parse_category(part) for part in text.split()]


def _rules(*rows: tuple[str, ...]) -> frozenset[tuple[Category, ...]]:
    """Each way to take one category from every cell of a row."""
    return frozenset(rule for row in rows for rule in itertools.product(*map(_categories, row)))


_VERB_PHRASES = r"S[ng]\NP S[pss]\NP S[to]\NP S[adj]\NP S[dcl]\NP S[b]\NP"
_ADVERBIALS = r"S/S S\S (S\NP)/(S\NP) (S\NP)\(S\NP)"
TYPE_CHANGES = _rules(
    ("N", "NP"),
    (r"S[ng]\NP S[to]\NP S[dcl]", "NP"),
    (_VERB_PHRASES, rf"NP\NP N\N {_ADVERBIALS}"),
    (r"S[dcl]/NP (S[to]\NP)/NP", r"NP\NP N\N (S\NP)\(S\NP)"),
    (
        "NP S[dcl] S[q] S[wq] S[inv] S[frg] S[ng] S[pss] S[dcl]/S[dcl]",
        rf"NP\NP N\N NP/NP {_ADVERBIALS}",
    ),
)
"""Each unary type-changing rule, as (child, parent)."""
CHANGED_TYPES = frozenset(parent for _, parent in TYPE_CHANGES)

UNLIKE_CONJUNCTS = frozenset(
    _categories(
        rf"NP PP {_VERB_PHRASES} S[pt]\NP S[dcl] S[q] S[wq] S[em] S[qem] S[inv] S[frg] S[intj]"
        " S[b] S[ng] S[pss]"
    )
)
"""The categories that may be coordinated with one another, by `conj Y => X[conj]`."""

COMMA_CHANGES = _rules(
    ("NP", ",", "S/S"), (",", "NP", r"(S\NP)\(S\NP)"), ("S[dcl]/S[dcl]", ",", _ADVERBIALS)
)
"""Each rule that changes a type as it absorbs a comma, as (left, right, parent)."""

_GENERAL_RULES = frozenset({"fa", "ba", "fc", "bc", "bx", "gfc", "gbc", "gbx", "lp", "rp"})


@functools.lru_cache(maxsize=1 << 16)
def rule_name(parent: Category, *children: Category) -> str | None:
    """The listed rule that a node follows, or None. `unlike` is unlike coordination."""
    name = classify(parent, *children).name
    if len(children) == 1:
        if (children[0], parent) in TYPE_CHANGES:
            return "lex"
        return name if name == "tr" else None
    left, right = children
    if name in _GENERAL_RULES or (left, right, parent) in COMMA_CHANGES:
        return name
    if name == "coord":
        return name if isinstance(right, Conjunct) else "appo" if parent.text == "NP" else None
    if left == CONJ and parent.text == right.text == "N":
        return "funny"
    if isinstance(parent, Conjunct) and (left == CONJ or is_punctuation(left)):
        if parent.category == right:
            return "conj"
        if {parent.category, right} <= UNLIKE_CONJUNCTS:
            return "unlike"
    return None
