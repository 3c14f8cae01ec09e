"""Numbers of things in first-order logic: for the written formats, and for the prover."""

import itertools
from collections.abc import Iterator
from typing import Any

from xccg.logic.terms import (
    ENTITY,
    NUMBER,
    SET,
    TRUE,
    TRUTH,
    App,
    Bind,
    Term,
    Var,
    free_variables,
    imply,
    join,
    negate,
    numeral,
    quantify,
    rewrite,
    subterms,
)

SPELLED = 6
"""A formula says "at least n" with n variables up to this number, and past it with a set."""
WITNESSES = 4
"""The prover ties a count to distinct individuals up to this number."""


def _is_count(term: Term) -> bool:
    return isinstance(term, Bind) and term.kind == "count"


def _compare(operator: str, left: Term, right: Term | int) -> Term:
    return App(
        operator, (left, App(str(right), (), NUMBER) if type(right) is int else right), TRUTH
    )


def _iff(left: Term, right: Term) -> Term:
    return App("<->", (left, right), TRUTH)


def _distinct(n: int, counted: Var) -> tuple[list[Var], list[Term]]:
    """New variables, numbered as the counted one is, and the formulas that keep them apart."""
    own = [Var(f"{letter}{counted.name[1:]}", ENTITY) for letter in "abcdfgh"[:n]]
    return own, [negate(_compare("=", *pair)) for pair in itertools.combinations(own, 2)]


def at_least(n: int, count: Bind) -> Term:
    """That some n distinct individuals are among those counted. It holds their formula once."""
    if n < 2:
        return quantify("exists", [count.var], count.body) if n else TRUE
    own, distinct = _distinct(n, count.var)
    among = join("|", [_compare("=", count.var, var) for var in own])
    each = quantify("all", [count.var], imply(among, count.body))
    return quantify("exists", own, join("&", [*distinct, each]))


def _spelled(atom: App) -> Term | None:
    """A comparison between a count and a small number, without arithmetic."""
    for count, other in (atom.args, atom.args[::-1]):
        if _is_count(count) and (n := numeral(other)) is not None and n < SPELLED:
            if atom.head == "=":
                return join("&", [at_least(n, count), negate(at_least(n + 1, count))])
            if count is atom.args[0]:
                return at_least(n + (atom.head == ">"), count)
            return negate(at_least(n + (atom.head == ">="), count))
    return None


def first_order(formula: Term) -> Term:
    """The formula with each `Count` spelled out, or made the `size` of a set with those members."""

    def change(atom: App) -> Term:
        if atom.head not in (">", ">=", "=") or atom.args[0].type != NUMBER:
            return atom
        if spelled := _spelled(atom):
            return spelled
        sets: dict[Var, Term] = {}

        def size(term: Term) -> Term:
            if isinstance(term, Bind):
                own = Var(f"s{term.var.name[1:]}", SET)
                member = _iff(App("member", (term.var, own), TRUTH), term.body)
                sets[own] = Bind("all", term.var, member)
                return App("size", (own,), NUMBER)
            if isinstance(term, Var):
                return term
            return App(term.head, tuple(map(size, term.args)), term.type)

        sized = size(atom)
        return quantify("exists", sets, join("&", [*sets.values(), sized]))

    return rewrite(formula, change) if any(map(_is_count, subterms(formula))) else formula


class Counts:
    """Gives each `Count` of a problem a function, and states what holds of those functions."""

    def __init__(self) -> None:
        self.functions: dict[Bind, App] = {}
        self.numerals = {1}

    def name(self, formula: Term) -> Term:
        """The formula with a function of its free variables in place of each count."""

        def function(term: Term) -> Term:
            if not (isinstance(term, Bind) and _is_count(term)):
                return term
            own = App(f"count {len(self.functions)}", tuple(sorted(free_variables(term))), NUMBER)
            return self.functions.setdefault(term, own)

        def change(atom: App) -> Term:
            for side, n in enumerate(map(numeral, atom.args)):
                if n is not None:  # The least counts at which the comparison changes its value.
                    steps = {">": [side], ">=": [1 - side]}.get(str(atom.head), [0, 1])
                    self.numerals.update(n + step for step in steps)
            return App(atom.head, tuple(map(function, atom.args)), atom.type)

        return rewrite(formula, change)

    def axioms(self) -> Iterator[Term]:
        """A count is of distinct individuals, and a subset is no larger than its superset."""
        small = sorted(n for n in self.numerals if 0 < n <= WITNESSES)
        for count, own in self.functions.items():
            ties = [_iff(_compare(">=", own, n), _witnesses(n, count)) for n in small]
            yield quantify("all", own.args, join("&", [_compare(">=", own, 0), *ties]))
        for (part, fewer), (whole, more) in itertools.permutations(self.functions.items(), 2):
            apart = {var: Var(f"{var.name}r", var.type) for var in more.args}
            bound = {p.var for p in subterms(whole.body) if isinstance(p, Bind)}
            apart |= {var: Var(f"{var.name}r", var.type) for var in bound} | {whole.var: part.var}
            more = _substitute(more, apart)
            is_subset = Bind("all", part.var, imply(part.body, _substitute(whole.body, apart)))
            no_larger = imply(is_subset, _compare(">=", more, fewer))
            yield quantify("all", (*fewer.args, *more.args), no_larger)


def _witnesses(n: int, count: Bind) -> Term:
    """`at_least`, with the formula repeated for each individual, which Z3 finds far easier."""
    own, distinct = _distinct(n, count.var)
    each = [_substitute(count.body, {count.var: var}) for var in own]
    return quantify("exists", own, join("&", [*distinct, *each]))


def _substitute(term: Any, new: dict[Var, Var]) -> Any:
    if isinstance(term, Var):
        return new.get(term, term)
    if isinstance(term, Bind):
        return Bind(term.kind, new.get(term.var, term.var), _substitute(term.body, new))
    return App(term.head, tuple([_substitute(part, new) for part in term.args]), term.type)
