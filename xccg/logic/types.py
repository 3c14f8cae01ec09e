"""The types of terms."""

import functools
from typing import Any

Type = str | tuple["Type", "Type"]
"""A base type, or the pair of a function's argument and result."""
ENTITY, EVENT, WORLD, NUMBER, SET, TRUTH = "e", "v", "s", "n", "set", "t"
LETTERS = {ENTITY: "x", EVENT: "e", WORLD: "w", NUMBER: "n", SET: "s", TRUTH: "P"}
"""The letter of each base type's variables."""


def function(*types: Type) -> Type:
    """The type of a function that takes all but the last in turn, and gives the last."""
    return functools.reduce(lambda result, argument: (argument, result), reversed(types))


def show_type(type_: Any) -> str:
    if isinstance(type_, tuple):
        return f"<{show_type(type_[0])},{show_type(type_[1])}>"
    return type_ if isinstance(type_, str) else "?"


PROPERTY, EVENT_PROPERTY = (ENTITY, TRUTH), (EVENT, TRUTH)
DETERMINER = function(PROPERTY, PROPERTY, TRUTH)
