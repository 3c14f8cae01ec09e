"""An inventory of actions compiled to integer tables, which is all that jitted code sees of it."""

import enum
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from flax import struct
from jaxtyping import Array, Int

from xccg.grammar.category import Category
from xccg.grammar.combinators import defers
from xccg.shift_reduce.inventory import Inventory, Production

NO_CATEGORY, RARE_CATEGORY = 0, 1
NO_ACTION = -1
Table = Array | np.ndarray
EMBEDDED_PHRASAL = 48
"""How many categories outside the lexical set get an embedding: those of the commonest rules."""


class Attachment(enum.IntEnum):
    """What an action adds to the meaning of a parse."""

    NOTHING = 0
    """As when punctuation is absorbed."""
    COORDINATES = 1
    LINKS = 2
    """The functor's head is linked to the other child's. The values below also mean a link."""
    COMPOSES = 3
    """The other child still lacks an argument."""
    POSTPONES = 4
    """The other child is a modifier, so both children wait for the same word."""


_COMBINATOR = re.compile(r"g?([fb])(?:a|([cx])\d*)")
"""Reads a rule off its unit's name. Calling `classify` for every rule would slow the start."""


def attachment(production: Production) -> tuple[Attachment, int]:
    """What a `production` adds to the meaning of a parse, and which of its children is the functor.

    In a rule that is no combinator, the child that is not the head counts as the functor.
    """
    name, functor = production.unit.partition(" ")[0], 1 - production.head
    if len(production.children) < 2 or name in ("lp", "rp"):
        return Attachment.NOTHING, functor
    if not (combinator := _COMBINATOR.fullmatch(name)):
        return Attachment.COORDINATES if name == "coord" else Attachment.LINKS, functor
    functor = "fb".index(combinator[1])
    if not combinator[2]:
        return Attachment.LINKS, functor
    is_modifier = defers(production.children[1 - functor])
    return Attachment.POSTPONES if is_modifier else Attachment.COMPOSES, functor


class Tables(struct.PyTreeNode):
    """The last action is finish. Lists of actions are padded with `NO_ACTION`."""

    kind: Int[Table, " actions"]
    result: Int[Table, " actions"]
    head: Int[Table, " actions"]
    attachment: Int[Table, " actions"]
    functor: Int[Table, " actions"]
    unit: Int[Table, " actions"]
    """The output unit of a rule or of finish. Each shift has its own, apart from these."""
    unary: Int[Table, "categories unary_results"]
    pair: Int[Table, "categories categories"]
    """The row of `binary` for a left and a right category. Row 0 is empty."""
    binary: Int[Table, "pairs binary_results"]
    units: int = struct.field(pytree_node=False)
    embedded: int = struct.field(pytree_node=False)
    """Categories numbered from here on share the embedding of `RARE_CATEGORY`."""

    @property
    def finish(self) -> int:
        return len(self.kind) - 1


class Grammar(NamedTuple):
    """`Tables` on the host, as the chart and the loops of `xccg.cpu` read them."""

    kind: Int[np.ndarray, " actions"]
    result: Int[np.ndarray, " actions"]
    head: Int[np.ndarray, " actions"]
    attachment: Int[np.ndarray, " actions"]
    functor: Int[np.ndarray, " actions"]
    unit: Int[np.ndarray, " actions"]
    unary: Int[np.ndarray, "categories unary_results"]
    pair: Int[np.ndarray, "categories categories"]
    binary: Int[np.ndarray, "pairs binary_results"]

    @classmethod
    def of(cls, tables: Tables) -> "Grammar":
        return cls(*(getattr(tables, name) for name in cls._fields))


def padded(
    rows: Sequence[Sequence[int]], fill: int, width: int = 1
) -> Int[np.ndarray, "rows width"]:
    """Rows of differing lengths as one array, at least `width` wide."""
    table = np.full((len(rows), max([width, *map(len, rows)])), fill, np.int32)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


@functools.lru_cache(maxsize=4)
def number_categories(inventory: Inventory) -> dict[Category, int]:
    """Lexical categories come first, then the others in the order of the rule table."""
    categories = dict.fromkeys(c for p in inventory.productions for c in (p.parent, *p.children))
    return {category: i for i, category in enumerate(categories, RARE_CATEGORY + 1)}


def number_units(inventory: Inventory) -> dict[str, int]:
    """The output units of the rules. That of finish comes after them."""
    rules = dict.fromkeys(p.unit for p in inventory.productions if p.children)
    return {unit: i for i, unit in enumerate(rules)}


def compile_tables(inventory: Inventory) -> Tables:
    productions, ids = inventory.productions, number_categories(inventory)
    units = number_units(inventory)
    size = len(ids) + RARE_CATEGORY + 1

    actions: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for action, production in enumerate(productions):
        actions[tuple(ids[child] for child in production.children)].append(action)
    pairs = [children for children in actions if len(children) == 2]
    pair = np.zeros((size, size), np.int32)
    for row, children in enumerate(pairs, 1):
        pair[children] = row

    def column(values: Iterable[int], finish: int) -> np.ndarray:
        return np.array([*values, finish], np.int32)

    attachments, functors = zip(*map(attachment, productions), strict=True)
    return Tables(
        kind=inventory.columns[0],
        result=column([ids[p.parent] for p in productions], NO_CATEGORY),
        head=inventory.columns[1],
        attachment=column(attachments, Attachment.NOTHING),
        functor=column(functors, 0),
        unit=column([units.get(p.unit, 0) for p in productions], len(units)),
        unary=padded([actions[(child,)] for child in range(size)], NO_ACTION),
        pair=pair,
        binary=padded([[], *(actions[children] for children in pairs)], NO_ACTION),
        units=len(units) + 1,
        embedded=min(size, RARE_CATEGORY + 1 + len(inventory.supertags) + EMBEDDED_PHRASAL),
    )
