"""CCGbank's dependency conventions, as C&C's `evaluate` counts them.

What its filter always discards is never produced, so that the counts on the device agree.
"""

import functools
from collections.abc import Sequence

from xccg.grammar.category import (
    Category,
    argument_positions,
    featureless,
    is_modifier,
    parse_category,
    passes_head,
    spine,
    unmarked,
)
from xccg.grammar.ccgbank_entries import SUBJECT_CONTROL, ccgbank_entry
from xccg.grammar.coindexation import (
    FRESH,
    OWN,
    Conventions,
    Dependency,
    Entry,
    Link,
    head_variables,
    link_rule,
    span,
)
from xccg.grammar.combinators import LEFT, classify, head_child
from xccg.grammar.unification import unify

_REDIRECTS = {
    (r"S[pss]\NP", r"NP\NP"): 2,
    (r"S[ng]\NP", r"NP\NP"): 3,
    (r"S[adj]\NP", r"NP\NP"): 6,
    (r"S[to]\NP", r"N\N"): 9,
    (r"S[dcl]/NP", r"NP\NP"): 10,
    (r"(S[to]\NP)/NP", r"NP\NP"): 19,
    (r"S[dcl]/S[dcl]", r"S/S"): 50,
    (r"S[dcl]/S[dcl]", r"S\S"): 53,
    (r"S[dcl]\S[dcl]", r"S/S"): 54,
}
"""The type changes whose child finds its missing argument in the modified phrase, by C&C's id."""

_INFINITIVE = r"(S[to]\NP)/(S[b]\NP)"
_SUBJECTLESS = {
    *(("be", rf"(S[b]\NP)/(S[{f}]\NP)") for f in ("ng", "pss", "adj")),
    *(("been", rf"(S[pt]\NP)/(S[{f}]\NP)") for f in ("ng", "pss", "adj")),
    *(("have", rf"(S[b]\NP)/(S[{f}]\NP)") for f in ("pt", "to")),
    ("going", r"(S[ng]\NP)/(S[to]\NP)"),
    ("Here", r"S[adj]\NP"),
    ("from", r"((NP\NP)/(NP\NP))/NP"),
}
"""Words whose first slot yields no dependency when they have this category."""

_SPECIAL_WORDS = {word for word, _ in _SUBJECTLESS}
_EXISTENTIAL = {("be", r"(S[b]\NP)/NP"), ("been", r"(S[pt]\NP)/NP")}
_BARE_VERBS = {r"(S[b]\NP)/NP", r"(S[b]\NP)/PP", r"((S[b]\NP)/PP)/NP"}
_UNSCORED_RULES = {7, 11, 12, 14, 15, 16, 17, 51, 52, 56, 91, 92, 95, 96, 98}
_UNSCORED_ADJUNCT_RULES = {4, 5, 8, 13, 18, 55, 93, 94, 97}


class CCGbankConventions(Conventions):
    """Co-indexation for CCGbank, and for treebanks with its categories and features."""

    name = "ccgbank"
    version = 1

    def entry(self, word: str, category: Category) -> Entry:
        entry = ccgbank_entry(category, word.lower() in SUBJECT_CONTROL)
        if category.text == _INFINITIVE or (word, category.text) in _SUBJECTLESS:
            return entry._replace(slots=tuple(slot for slot in entry.slots if slot != 1))
        return entry

    def typical(self, word: str) -> str:
        is_special = word.lower() in SUBJECT_CONTROL or word in _SPECIAL_WORDS
        return word if is_special else ""

    def link(self, parent: Category, *children: Category) -> Link:
        return _link(parent, *children)

    def is_scored(self, dependency: Dependency, words: Sequence[str]) -> bool:
        """C&C's whole filter, which its own parser's output needs.

        Of what `entry` and `link` produce, it drops only two rare kinds of subject: that of *be*
        in *there will be*, and that of an infinitive in *a man able to see it*.
        """
        predicate, category, slot, argument, rule = dependency
        if rule in _UNSCORED_RULES or (rule in _UNSCORED_ADJUNCT_RULES and is_modifier(category)):
            return False
        if slot != 1:
            return True
        if category.text == "conj" or (category.text == _INFINITIVE and rule in (0, 2, 3, 6, 9)):
            return False
        if rule:
            return not (rule == 6 and category.text in _BARE_VERBS)
        use = (words[predicate], category.text)
        existential = use in _EXISTENTIAL and words[argument] in ("there", "There")
        return not (existential or use in _SUBJECTLESS)


@functools.lru_cache(maxsize=1 << 16)
def _link(parent: Category, *children: Category) -> Link:
    rule = classify(parent, *children)
    if rule.name == "tr":
        return _link_raising(parent)
    if rule.name in ("lex", "ltc", "rtc", "other", "glue"):
        side = head_child(parent, *children)
        return _link_type_change(unmarked(parent), side, unmarked(children[side]))
    link = link_rule(rule, parent, children)
    if rule.degree and passes_head(parent):
        # Two composed adjuncts have no result to take a head from, so the left one stands for both.
        return link._replace(sources=((LEFT, 0), *link.sources[1:]))
    return link


def _link_raising(parent: Category) -> Link:
    r"""`A => T|(T|A)`. The positions of T stay apart: in `NP/(NP\NP)` they have different heads."""
    size = spine(parent)[0].result.size
    shared = span(FRESH, 0, 1 + size)
    return Link((), (*shared, *shared, *span(LEFT, 0, parent.size - 2 * len(shared))))


def _link_type_change(parent: Category, side: int, child: Category) -> Link:
    if unify(parent, child):
        return Link((), span(side, 0, child.size))
    # Whatever its features, an `X|X` made by a rule is an adjunct, not a verb.
    variables = head_variables(featureless(parent), passes_head)
    known, rule = {OWN: (side, 0)}, _redirect(parent, child)
    if rule:
        known[variables[-1]] = (side, argument_positions(child)[-1])
    return Link((), tuple(known.get(v, (FRESH, v)) for v in variables), rule)


def _redirect(parent: Category, child: Category) -> int:
    for (before, after), rule in _REDIRECTS.items():
        if unify(parse_category(before), child) and unify(parse_category(after), parent):
            return rule
    return 0
