"""Typed lambda terms. A formula is a term of type `t`, and prints in NLTK's syntax."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from xccg.errors import InputError
from xccg.logic.types import NUMBER, TRUTH, Type

CONNECTIVES = frozenset({"&", "|", "-", "->", "<->"})
ARITHMETIC = {">": "greater", ">=": "at_least", "+": "plus", "*": "times"}
"""NLTK has no arithmetic, so these operators print by name."""
OPERATORS = CONNECTIVES | {"=", *ARITHMETIC}
_RESERVED = re.compile(r"[a-z]\d*|all|and|exists?|forall|iff|implies|iota|not|or|some")


class LogicError(InputError):
    """The error for a derivation that has no formula. Its message names the node at fault.

    Examples:
        >>> try:
        ...     meaning = parse.logic
        ... except LogicError as error:
        ...     print("Skipping a sentence:", error)
    """


class Var(NamedTuple):
    name: str
    type: Type

    def __repr__(self) -> str:
        return self.name


class App(NamedTuple):
    """An operator, a word's symbol or a variable, with all its arguments. A constant has none."""

    head: str | Var
    args: tuple[Any, ...]
    type: Type

    def __repr__(self) -> str:
        head, args, _ = self
        if head in ("&", "|") and not args:
            return str(head == "&")
        if head == "-":
            is_equation = isinstance(args[0], App) and args[0].head == "="
            return "({} != {})".format(*args[0].args) if is_equation else f"-{args[0]}"
        if head in CONNECTIVES or head == "=":
            return f"({f' {head} '.join(map(repr, args))})"
        name = ARITHMETIC.get(str(head), str(head))
        return f"{name}({','.join(map(repr, args))})" if args else name


class Bind(NamedTuple):
    """A variable bound by `lambda`, `exists`, `all` or `count`, which gives a number."""

    kind: str
    var: Var
    body: Term

    @property
    def type(self) -> Type:
        if self.kind == "lambda":
            return self.var.type, self.body.type
        return NUMBER if self.kind == "count" else TRUTH

    def __repr__(self) -> str:
        if self.kind == "count":
            return f"Count(\\{self.var}.{self.body})"
        names, body = [self.var.name], self.body
        while isinstance(body, Bind) and body.kind == self.kind:
            names.append(body.var.name)
            body = body.body
        start = "\\" if self.kind == "lambda" else f"{self.kind} "
        return f"{start}{' '.join(names)}.{body}"


Term = Var | App | Bind
TRUE, FALSE = App("&", (), TRUTH), App("|", (), TRUTH)


class Symbol(NamedTuple):
    """A predicate, function or constant. A noun and a verb of one name are two symbols."""

    name: str
    arguments: tuple[Type, ...]
    type: Type


@functools.lru_cache(maxsize=1 << 16)
def symbol_name(word: str) -> str:
    """The word in lower case, changed only where it would read as a variable or an operator."""
    name = "".join(c if c.isalnum() else "_" if c in "_- " else f"_u{ord(c):x}_" for c in word)
    name = name.lower()
    return f"{name}_" if not name or _RESERVED.fullmatch(name) else name


def symbol_of(term: Term) -> Symbol | None:
    """The symbol that a term applies, unless that is an operator, a numeral or a variable."""
    if not isinstance(term, App) or term.head in OPERATORS or isinstance(term.head, Var):
        return None
    if numeral(term) is not None:
        return None
    return Symbol(term.head, tuple(argument.type for argument in term.args), term.type)


def numeral(term: Term) -> int | None:
    """The value of a number that is written in digits."""
    if isinstance(term, App) and term.type == NUMBER and not term.args:
        return int(str(term.head)) if re.fullmatch("[0-9]+", str(term.head)) else None
    return None


def join(connective: str, parts: Iterable[Term]) -> Term:
    """The conjunction (`&`) or disjunction (`|`) of formulas, flat and without repeats."""
    flat: dict[Term, None] = {}
    for part in parts:
        if isinstance(part, App) and part.head == connective:
            flat.update(dict.fromkeys(part.args))
        elif part in (TRUE, FALSE):
            return part
        else:
            flat[part] = None
    return next(iter(flat)) if len(flat) == 1 else App(connective, tuple(flat), TRUTH)


def negate(formula: Term) -> Term:
    if isinstance(formula, App) and formula.head == "-":
        return formula.args[0]
    return FALSE if formula == TRUE else TRUE if formula == FALSE else App("-", (formula,), TRUTH)


def imply(condition: Term, result: Term) -> Term:
    return result if TRUE in (condition, result) else App("->", (condition, result), TRUTH)


def quantify(kind: str, variables: Iterable[Var], body: Term) -> Term:
    """The formula under `exists` or `all`, for each of the variables."""
    for var in reversed(list(variables)):
        body = body if body in (TRUE, FALSE) else Bind(kind, var, body)
    return body
