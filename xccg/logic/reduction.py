"""From a composed value to a term in normal form, carrying out the built-in operations."""

from collections import Counter
from collections.abc import Callable

from xccg.logic.templates import TemplateError, Value
from xccg.logic.terms import (
    FALSE,
    OPERATORS,
    TRUE,
    App,
    Bind,
    Term,
    Var,
    imply,
    join,
    negate,
    quantify,
)
from xccg.logic.types import ENTITY, EVENT, LETTERS, TRUTH, Type
from xccg.logic.walks import free_variables, rewrite, symbols

MAX_VARIABLES = 2000
DEFINITE = "the "
"""Starts the name of the predicate that marks a definite description. No word's symbol can."""
_PROBE = Var("probe", ENTITY)


def _and(*parts: Value) -> App:
    return App("&", parts, TRUTH)


def _conjuncts(value: Value) -> list[Value]:
    if value[0] == "&":
        return [part for argument in value.args for part in _conjuncts(argument)]
    return [value]


def _nouns(restrictor: Value, is_denied: bool = False) -> list[tuple[bool, Value, Value]]:
    """Each noun of *two cats but not dogs*: whether it is denied, its `Quantity`, and the rest."""
    parts = _conjuncts(restrictor)
    for i, part in enumerate(parts):
        if part[0] == "Both":
            sides = [(True, *side.args) if side[0] == "-" else (False, side) for side in part.args]
            each = [(_and(*parts[:i], side, *parts[i + 1 :]), denied) for denied, side in sides]
            return [noun for one, denied in each for noun in _nouns(one, denied != is_denied)]
    own = next((part for part in parts if part[0] == "Quantity"), None)
    return [(is_denied, own and own.args[0], _and(*[part for part in parts if part is not own]))]


class _Reducer:
    def __init__(self, mark_definites: bool) -> None:
        self.mark_definites = mark_definites
        self.numbers: Counter[str] = Counter()
        self.variables: list[Var] = []
        self.world: Term | None = None
        self.clause: tuple[int, Term | None, dict[str, list[Term]]] = (0, None, {})
        """The variables made before the clause began, its world, and what has moved to its top."""

    def fresh(self, type_: Type) -> Var:
        if len(self.variables) > MAX_VARIABLES:
            raise TemplateError(f"its formula needs more than {MAX_VARIABLES} variables")
        letter = LETTERS[type_] if isinstance(type_, str) else "F"
        self.numbers[letter] += 1
        self.variables.append(var := Var(f"{letter}{self.numbers[letter]}", type_))
        return var

    def term(self, value: Value, type_: Type) -> Term:
        if isinstance(type_, tuple):
            var = self.fresh(type_[0])
            return Bind("lambda", var, self.term(value(self.opaque(var, (), var.type)), type_[1]))
        return self.read_clause(lambda: value) if type_ == TRUTH else self.read(value)

    def opaque(self, var: Var, args: tuple[Value, ...], type_: Type) -> Value:
        """A lambda's variable as a value, which collects its arguments."""
        if isinstance(type_, tuple):
            return lambda argument: self.opaque(var, (*args, (argument, type_[0])), type_[1])
        return App(var, args, type_) if args else var

    def read(self, value: Value) -> Term:
        """The term for a value of a base type."""
        if type(value) is Var:
            return value
        head, args, type_ = value
        if operation := _OPERATIONS.get(head):
            return operation(self, *args)
        if type(head) is Var:
            term = App(head, tuple(self.term(*argument) for argument in args), type_)
            return App("At", (self.world, term), type_) if self.world else term
        args = tuple([a if type(a) is Var else self.read(a) for a in args])
        # A name or a number is the same in every world, and all else may differ.
        if self.world and head not in OPERATORS and (args or type_ in (TRUTH, self.world.type)):
            args += (self.world,)
        return App(head, args, type_)

    def read_in(self, world: Term | None, read: Callable[[], Term]) -> Term:
        outer, self.world = self.world, world
        term, self.world = read(), outer
        return term

    def read_clause(self, body: Callable[[], Value]) -> Term:
        outer, moved = self.clause, dict[str, list[Term]](If=[], Given=[])
        self.clause = (len(self.variables), self.world, moved)
        term, self.clause = self.read(body()), outer
        if moved["If"] or moved["Given"]:
            return imply(join("&", moved["If"]), join("&", [*moved["Given"], term]))
        return term

    def moved(self, kind: str, aside: Value, main: Value) -> Term:
        """A condition or a presupposition leaves negation and modals for the top of its clause."""
        start, world, moved = self.clause
        inner = self.variables[start:]
        term = self.read_in(world, lambda: self.read_clause(lambda: aside))
        if free_variables(term).isdisjoint(inner):
            moved[kind].append(term)
            return self.read(main)
        term = self.read_clause(lambda: aside)
        return imply(term, self.read(main)) if kind == "If" else join("&", [term, self.read(main)])

    def exists(self, sort: Type, body: Value) -> Term:
        """`exists x.(x = c & P(x))` is `P(c)`, which is how a name takes its place."""
        for part in _conjuncts(body(_PROBE)) if sort == ENTITY else ():
            if part[0] == "=" and part.args.count(_PROBE) == 1:
                return self.read(body(part.args[part.args[0] == _PROBE]))
        return self.bind("exists", sort, body)

    def bind(self, kind: str, sort: Type, body: Value) -> Term:
        term = self.read(body(var := self.fresh(sort)))
        return Bind(kind, var, term) if kind == "count" else quantify(kind, [var], term)

    def equal(self, left: Value, right: Value) -> Term:
        pair = self.read(left), self.read(right)
        if pair[0].type != pair[1].type:
            return FALSE
        return TRUE if pair[0] == pair[1] else App("=", pair, TRUTH)

    def determine(self, determiner: Value, restrictor: Value, scope: Value) -> Term:
        parts = []
        for i, (is_denied, own, _) in enumerate(nouns := _nouns(restrictor(_PROBE))):
            is_plain = len(nouns) == 1 and not own
            noun = restrictor if is_plain else lambda x, i=i: _nouns(restrictor(x))[i][2]
            term = self.read((own or determiner)(noun)(scope))
            parts.append(negate(term) if is_denied else term)
        return join("&", parts)

    def definite(self, restrictor: Value, scope: Value) -> Term:
        if not self.mark_definites:
            return self.exists(ENTITY, lambda x: _and(restrictor(x), scope(x)))
        aside = _Reducer(False)
        aside.numbers = self.numbers.copy()
        own = aside.fresh(ENTITY)
        description = aside.read_clause(lambda: restrictor(own))
        name = DEFINITE + " ".join(symbol.name for symbol in symbols(description))
        is_closed = free_variables(description) == {own}

        def body(x: Value) -> Value:
            mark = App("#mark", (name, x), TRUTH) if is_closed and type(x) is Var else TRUE
            return _and(restrictor(x), mark, scope(x))

        return self.exists(ENTITY, body)

    def among(self, value: Value) -> Term:
        """The formula with its noun phrases read as "one of", whatever their determiners."""
        if value[0] == "Clause":
            return self.among(value.args[0]())
        if value[0] in ("Both", "|"):
            return join("|", map(self.among, value.args))
        if value[0] != "Det":
            return self.read(value)
        _, restrictor, scope = value.args

        def body(x: Value) -> Value:
            nouns = tuple(noun for is_denied, _, noun in _nouns(restrictor(x)) if not is_denied)
            return _and(nouns[0] if len(nouns) == 1 else App("|", nouns, TRUTH), scope(x))

        return self.exists(ENTITY, body)

    def state(self, core: Value, modifiers: Value) -> Term:
        """A state gets an event only if something modifies it."""
        if not _conjuncts(modifiers(_PROBE)):
            return TRUE
        return self.bind("exists", EVENT, lambda e: _and(core(e), modifiers(e)))

    def instead(self, subject: Value, formula: Value) -> Term:
        term, other = self.read(formula), self.read(subject)
        free = free_variables(term)

        def change(atom: App) -> Term:
            if atom.head == "subj" and (isinstance(atom.args[1], App) or atom.args[1] in free):
                return App("subj", (atom.args[0], other, *atom.args[2:]), TRUTH)
            return atom

        return rewrite(term, change)


_OPERATIONS: dict[str | Var, Callable[..., Term]] = {
    "&": lambda r, *parts: join("&", [r.read(part) for part in parts if part != TRUE]),
    "|": lambda r, *parts: join("|", map(r.read, parts)),
    "-": lambda r, part: negate(r.read(part)),
    "->": lambda r, left, right: imply(r.read(left), r.read(right)),
    "=": _Reducer.equal,
    "#exists": _Reducer.exists,
    "#all": lambda r, sort, body: r.bind("all", sort, body),
    "#mark": lambda r, name, x: App(name, (x,), TRUTH),
    "Among": _Reducer.among,
    "At": lambda r, world, body: r.read_in(r.read(world), lambda: r.read(body)),
    "Both": lambda r, *parts: join("&", map(r.read, parts)),
    "Clause": _Reducer.read_clause,
    "Count": lambda r, body: r.bind("count", ENTITY, body),
    "Det": _Reducer.determine,
    "Given": lambda r, aside, main: r.moved("Given", aside, main),
    "If": lambda r, aside, main: r.moved("If", aside, main),
    "Instead": _Reducer.instead,
    "Quantity": lambda r, _, otherwise: r.read(otherwise),
    "State": _Reducer.state,
    "The": _Reducer.definite,
}


def reduce(value: Value, type_: Type = TRUTH, mark_definites: bool = False) -> Term:
    """The normal form of a value. It raises `TemplateError` past `MAX_VARIABLES`.

    Args:
        value: What the templates and the combinators gave.
        type_: Its type.
        mark_definites: Whether each *the dog* gets a predicate named for its description, by which
            inference finds the same description in another sentence.
    """
    return _Reducer(mark_definites).term(value, type_)
