"""Numbers of things in first-order logic: for the written formats, and for the prover."""

import itertools
from collections.abc import Iterable, Iterator

from xccg.logic.terms import TRUE, App, Bind, Term, Var, imply, join, negate, numeral, quantify
from xccg.logic.types import ENTITY, NUMBER, SET, TRUTH
from xccg.logic.walks import free_variables, rewrite, subterms

SPELLED = 6
"""A formula says "at least n" with n variables up to this number, and past it with a set."""
WITNESSES = 4
"""The prover ties a count to distinct individuals up to this number."""


def is_count(term: Term) -> bool:
    return isinstance(term, Bind) and term.kind == "count"


def _relate(operator: str, left: Term, right: Term | int) -> Term:
    right = App(str(right), (), NUMBER) if isinstance(right, int) else right
    return App(operator, (left, right), TRUTH)


def _distinct(n: int, counted: Var) -> tuple[list[Var], list[Term]]:
    """New variables, numbered as the counted one is, and the formulas that keep them apart."""
    own = [Var(f"{letter}{counted.name[1:]}", ENTITY) for letter in "abcdfgh"[:n]]
    return own, [negate(_relate("=", *pair)) for pair in itertools.combinations(own, 2)]


def at_least(n: int, count: Bind) -> Term:
    """That some n distinct individuals are among those counted. It holds their formula once."""
    if n < 2:
        return quantify("exists", [count.var], count.body) if n else TRUE
    own, distinct = _distinct(n, count.var)
    among = join("|", [_relate("=", count.var, var) for var in own])
    each = quantify("all", [count.var], imply(among, count.body))
    return quantify("exists", own, join("&", [*distinct, each]))


def _spelled(atom: App) -> Term | None:
    """A comparison between a count and a small number, without arithmetic."""
    for count, other in (atom.args, atom.args[::-1]):
        if is_count(count) and (n := numeral(other)) is not None and n < SPELLED:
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
                member = _relate("<->", App("member", (term.var, own), TRUTH), term.body)
                sets[own] = Bind("all", term.var, member)
                return App("size", (own,), NUMBER)
            if isinstance(term, Var):
                return term
            return App(term.head, tuple(map(size, term.args)), term.type)

        sized = size(atom)
        return quantify("exists", sets, join("&", [*sets.values(), sized]))

    return rewrite(formula, change) if any(map(is_count, subterms(formula))) else formula


class _Counts:
    """Gives each `Count` a function of its free variables, and notes which way it is bounded."""

    def __init__(self) -> None:
        self.functions: dict[Bind, App] = {}
        self.bounded: dict[bool, dict[Bind, None]] = {True: {}, False: {}}
        self.numerals = {1}

    def name(self, term: Term, signs: tuple[bool, ...] = (True,)) -> Term:
        """`signs` has True where the term is claimed true or large, and False for the reverse."""
        if isinstance(term, Var):
            return term
        if isinstance(term, Bind):
            term = Bind(term.kind, term.var, self.name(term.body, signs))
            if term.kind != "count":
                return term
            for sign in signs:
                self.bounded[sign][term] = None
            own = App(f"count {len(self.functions)}", tuple(sorted(free_variables(term))), NUMBER)
            return self.functions.setdefault(term, own)
        each = [(True, False) if term.head in ("=", "<->") else signs] * len(term.args)
        if term.head in ("-", "->", ">", ">="):
            each[term.head in (">", ">=")] = tuple(not sign for sign in signs)
        for side, n in enumerate(map(numeral, term.args)):
            steps = {">": [side], ">=": [1 - side]}.get(str(term.head), [0, 1])
            self.numerals.update(n + step for step in steps if n is not None)
        return App(term.head, tuple(map(self.name, term.args, each)), term.type)

    def axioms(self) -> Iterator[Term]:
        """A count is of distinct individuals, and a subset is no larger than its superset."""
        steps = sorted(n for n in self.numerals if 0 < n <= WITNESSES)
        x, large, small = Var("x0", ENTITY), self.bounded[True], self.bounded[False]
        for count, own in self.functions.items():
            ties = [_relate(">=", own, 0)]
            if count in large:
                ties += [imply(_relate(">=", own, n), _witnesses(n, count)) for n in steps]
            if count in small:  # A predicate for what it counts keeps these axioms short.
                counted = Bind("count", count.var, _counted(own, count.var))
                ties.append(Bind("all", count.var, imply(count.body, counted.body)))
                ties += [imply(_witnesses(n, counted), _relate(">=", own, n)) for n in steps]
            yield quantify("all", own.args, join("&", ties))
        for part, whole in itertools.product(large, small):
            fewer, more = self.functions[part], self.functions[whole]
            more = more._replace(args=tuple(Var(f"{v.name}r", v.type) for v in more.args))
            inclusion = imply(_substitute(part.body, part.var, x), _counted(more, x))
            no_larger = imply(Bind("all", x, inclusion), _relate(">=", more, fewer))
            yield quantify("all", (*fewer.args, *more.args), no_larger)


def _counted(function: App, individual: Var) -> Term:
    return App(f"in {function.head}", (individual, *function.args), TRUTH)


def _witnesses(n: int, count: Bind) -> Term:
    """`at_least`, with the formula repeated for each individual, which Z3 finds far easier."""
    own, distinct = _distinct(n, count.var)
    each = [_substitute(count.body, count.var, var) for var in own]
    return quantify("exists", own, join("&", [*distinct, *each]))


def _substitute(term: Term, old: Var, new: Var) -> Term:
    return rewrite(term, lambda a: a._replace(args=tuple(new if x == old else x for x in a.args)))


def for_prover(formulas: Iterable[Term]) -> tuple[list[Term], list[Term]]:
    """The formulas with a function in place of each `Count`, and the axioms of those functions."""
    counts = _Counts()
    return [counts.name(formula) for formula in formulas], list(counts.axioms())
