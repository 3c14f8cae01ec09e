r"""The language of the lexicon and of axioms: reading, type inference and compiling.

A template such as `\n x.(n(x) & {word}(x))` compiles to a Python function, so beta reduction is
function call. A value of a base type is a `Var` or an `App`, whose arguments may still be
functions. `reduction` turns such a value into a term.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from xccg.logic.terms import ARITHMETIC, App
from xccg.logic.types import (
    DETERMINER,
    ENTITY,
    EVENT,
    EVENT_PROPERTY,
    LETTERS,
    NUMBER,
    PROPERTY,
    TRUTH,
    WORLD,
    Type,
    show_type,
)

Value = Any
"""A meaning in the course of composition: a function, or a `Var` or `App` of a base type."""


class TemplateError(ValueError):
    """A template cannot be read, is ill-typed, or gives too large a term."""


BUILT_IN: dict[str, tuple[Type, ...]] = {
    "Among": (TRUTH, TRUTH),
    "At": (WORLD, TRUTH, TRUTH),
    "Both": (TRUTH, TRUTH, TRUTH),
    "Clause": (TRUTH, TRUTH),
    "Count": (PROPERTY, NUMBER),
    "Det": (DETERMINER, PROPERTY, PROPERTY, TRUTH),
    "Given": (TRUTH, TRUTH, TRUTH),
    "If": (TRUTH, TRUTH, TRUTH),
    "Instead": (ENTITY, TRUTH, TRUTH),
    "Quantity": (DETERMINER, TRUTH, TRUTH),
    "State": (EVENT_PROPERTY, EVENT_PROPERTY, TRUTH),
    "The": (PROPERTY, PROPERTY, TRUTH),
}
"""The types of the arguments and the result of each operation that `reduction` carries out."""
_CASTS = {"AsEvent": (ENTITY, EVENT), "AsEntity": (EVENT, ENTITY)}
"""These let an event's modifier describe an entity. They leave nothing in a formula."""
_LEVELS = (("<->",), ("->",), ("|",), ("&",), ("=", "!=", ">", ">=", "<", "<="), ("+",), ("*",))
_BY_NAME = {name: operator for operator, name in ARITHMETIC.items()}
_SORTS = {LETTERS[sort]: sort for sort in (EVENT, WORLD)}
_TOKEN = re.compile(r"(?:\w|\{[a-z]+\})+|<->|->|[<>!]=|\S")
_NAME = re.compile(r"(?:\w|\{[a-z]+\})+")


class _Reader:
    """Reads a template into Python source, and infers its type. An unknown type is an integer."""

    def __init__(self, text: str, known: Mapping[str, Type]) -> None:
        self.tokens = ["", *reversed(_TOKEN.findall(text))]
        self.known = known
        self.scope: dict[str, tuple[str, Any]] = {}
        self.solved: list[Any] = []
        self.basic: list[tuple[str, Any]] = []
        """Each symbol with the type of an argument or its result, which must be a base type."""
        self.slots: set[str] = set()

    def unknown(self) -> int:
        self.solved.append(None)
        return len(self.solved) - 1

    def instance(self, type_: Any, unknowns: dict[int, int]) -> Any:
        """The type of one use of a definition, in which what it left open is new."""
        if isinstance(type_, tuple):
            return tuple(self.instance(part, unknowns) for part in type_)
        return unknowns.setdefault(type_, self.unknown()) if isinstance(type_, int) else type_

    def resolve(self, type_: Any) -> Any:
        while isinstance(type_, int) and self.solved[type_] is not None:
            type_ = self.solved[type_]
        return tuple(map(self.resolve, type_)) if isinstance(type_, tuple) else type_

    def unify(self, wanted: Any, found: Any, what: str) -> None:
        def holds(whole: Any, part: int) -> bool:
            return any(holds(p, part) for p in whole) if isinstance(whole, tuple) else whole == part

        def match(a: Any, b: Any) -> bool:
            a, b = self.resolve(a), self.resolve(b)
            if isinstance(b, int):
                a, b = b, a
            if isinstance(a, int) and not holds(b, a):
                self.solved[a] = b
                return True
            return a == b or (type(a) is type(b) is tuple and all(map(match, a, b)))

        if not match(wanted, found):
            found, wanted = (show_type(self.resolve(t)) for t in (found, wanted))
            raise TemplateError(f"{what} has the type {found}, where {wanted} is needed")

    def accept(self, *tokens: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in tokens else None

    def unexpected(self, wanted: str) -> TemplateError:
        return TemplateError(f"expected {wanted}, but found '{self.tokens[-1] or 'the end'}'")

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"'{token}'")

    def expression(self, level: int = 0) -> tuple[str, Any]:
        if level == len(_LEVELS):
            return self.operand()
        left = self.expression(level + 1)
        if not (operator := self.accept(*_LEVELS[level])):
            return left
        parts = [left, self.expression(level + (operator == "&"))]
        while operator == "&" and self.accept("&"):
            parts.append(self.expression(level + 1))
        return self.operation(operator, parts)

    def operation(self, operator: str, parts: list[tuple[str, Any]]) -> tuple[str, Any]:
        if operator == "!=":
            return self.operation("-", [self.operation("=", parts)])
        if operator in ("<", "<="):
            return self.operation(operator.replace("<", ">"), parts[::-1])
        wanted: Any = NUMBER if operator in ARITHMETIC else TRUTH
        if operator == "=":
            self.basic.append(("=", wanted := parts[0][1]))
        for _, type_ in parts:
            self.unify(wanted, type_, f"an operand of '{operator}'")
        result = NUMBER if operator in ("+", "*") else TRUTH
        return _app(repr(operator), [code for code, _ in parts], repr(result)), result

    def operand(self) -> tuple[str, Any]:
        if self.accept("-"):
            return self.operation("-", [self.operand()])
        if kind := self.accept("\\", "exists", "all"):
            return self.binder(kind)
        if self.accept("("):
            name, (code, type_) = "a bracket", self.expression()
            self.expect(")")
        elif not _NAME.fullmatch(self.tokens[-1]):
            raise self.unexpected("a term")
        elif (name := self.tokens.pop()) in self.scope:
            code, type_ = self.scope[name]
        elif name in self.known:
            code, type_ = name, self.instance(self.known[name], {})
        else:
            return self.constant(name, self.arguments())
        while arguments := self.arguments():
            for argument, own in arguments:
                wanted, result = self.unknown(), self.unknown()
                self.unify((wanted, result), type_, f"{name}, which is given an argument,")
                self.unify(wanted, own, f"an argument of {name}")
                code, type_ = f"{code}({argument})", result
        return code, type_

    def arguments(self) -> list[tuple[str, Any]]:
        found: list[tuple[str, Any]] = []
        while self.accept("," if found else "("):
            found.append(self.expression())
        if found:
            self.expect(")")
        return found

    def binder(self, kind: str) -> tuple[str, Any]:
        if not re.fullmatch(r"\w+", self.tokens[-1]):
            raise self.unexpected("a variable")
        name, outer, own = self.tokens.pop(), self.scope, self.unknown()
        sort: Any = _SORTS.get(name.rstrip("0123456789"), own if kind == "\\" else ENTITY)
        self.scope = outer | {name: (f"_{own}", sort)}
        if self.accept("."):
            code, type_ = self.expression() if kind == "\\" else self.operand()
        else:
            code, type_ = self.binder(kind)
        self.scope, code = outer, f"(lambda _{own}: {code})"
        if kind == "\\":
            return code, (sort, type_)
        self.unify(TRUTH, type_, f"the body of '{kind} {name}'")
        return _app(repr(f"#{kind}"), [repr(sort), code], repr(TRUTH)), TRUTH

    def constant(self, name: str, arguments: list[tuple[str, Any]]) -> tuple[str, Any]:
        codes = [code for code, _ in arguments]
        if name in ("True", "False") and not arguments:
            return self.operation("&" if name == "True" else "|", [])
        if name in _BY_NAME and len(arguments) == 2:
            return self.operation(_BY_NAME[name], arguments)
        if signature := BUILT_IN.get(name) or _CASTS.get(name):
            if len(arguments) != len(signature) - 1:
                raise TemplateError(f"{name} takes {len(signature) - 1} arguments")
            for wanted, (_, type_) in zip(signature, arguments, strict=False):
                self.unify(wanted, type_, f"an argument of {name}")
            if name == "Clause":  # Delayed, or nested coordinations could take exponential time.
                codes = [f"lambda: {codes[0]}"]
            code = codes[0] if name in _CASTS else _app(repr(name), codes, repr(signature[-1]))
            return code, signature[-1]
        if name != name.lower() or re.fullmatch(r"[a-z]\d*", name):
            raise TemplateError(f"{name} is not bound or defined (words are in lower case)")
        self.slots.update(re.findall(r"\{(\w+)\}", name))
        result = self.unknown()
        self.solved[result] = NUMBER if name == "{n}" else None
        self.basic += [(name, type_) for type_ in (result, *(own for _, own in arguments))]
        return _app(f"f{name!r}", codes, f"_types[{result}]"), result


def _app(head: str, arguments: list[str], type_: str) -> str:
    return f"App({head}, ({''.join(f'{argument},' for argument in arguments)}), {type_})"


class Template(NamedTuple):
    """A checked template. Calling `fill` with a keyword for each slot gives its value."""

    fill: Callable[..., Value]
    slots: tuple[str, ...]
    type: Type


def read_template(
    text: str,
    wanted: Type | None = None,
    definitions: Mapping[str, tuple[Value, Type]] | None = None,
    parameters: Mapping[str, Type] | None = None,
) -> Template:
    """Reads, checks and compiles a template, or raises a `TemplateError`.

    Args:
        text: The template. Each `{name}` in a symbol is a slot for a piece of its name.
        wanted: The type that it must have. Without one, its type is inferred.
        definitions: The value and the type of each named term that it may use.
        parameters: The types of further names that it may use, which are slots for values.
    """
    definitions, parameters = definitions or {}, parameters or {}
    reader = _Reader(text, {name: own[1] for name, own in definitions.items()} | {**parameters})
    try:
        code, type_ = reader.expression()
        if reader.tokens[-1]:
            raise reader.unexpected("the end")
        if wanted:
            reader.unify(wanted, type_, "the term")
        for name, own in reader.basic:
            if isinstance(reader.resolve(own), int):
                reader.unify(ENTITY, own, name)
            if isinstance(reader.resolve(own), tuple):
                raise TemplateError(f"{name} has a function where an individual is needed")
        slots = (*sorted(reader.slots), *(name for name in parameters if name in code))
        names = {name: value for name, (value, _) in definitions.items()}
        names |= {"App": App, "_types": list(map(reader.resolve, range(len(reader.solved))))}
        # The source holds only what the reader wrote, with each word as a quoted string.
        fill = eval(f"lambda {', '.join(slots)}: {code}", names)
    except (RecursionError, SyntaxError) as error:
        raise TemplateError(f"it cannot be compiled: {error}") from None
    return Template(fill, slots, reader.resolve(type_))
