"""Co-indexation and gold dependencies as integer arrays, for the counts on the device."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Int

from xccg.grammar.category import Category, argument_positions
from xccg.grammar.coindexation import FRESH, OWN, Conventions, Dependency, Entry, Link
from xccg.shift_reduce.inventory import MAX_ATOMS, Inventory
from xccg.shift_reduce.tables import NO_ACTION, padded

NOWHERE = -1


class Entries(NamedTuple):
    at: Int[Array, "*entries positions"]
    """The variable at each position."""
    waiting: Int[Array, "*entries positions"]
    """How many dependencies wait on each variable."""
    slot_variable: Int[Array, "*entries slots"]
    """The variable that each slot waits on. Slot 0, which is padding, waits `NOWHERE`."""


class Links(NamedTuple):
    """Positions run through the left child's, then the right child's, then fresh variables."""

    pairs: Int[Array, "*actions positions 2"]
    pair_count: Int[Array, "*actions"]
    sources: Int[Array, "*actions positions"]


class LinkTables(NamedTuple):
    entries: Entries
    links: Links
    rows: Int[Array, "kinds supertags"]
    """The entry of each supertag, for each kind of word that the conventions tell apart."""


class Gold(NamedTuple):
    """Gold dependencies. In padding, the slot is 0."""

    predicate: Int[Array, " gold"]
    action: Int[Array, " gold"]
    """The shift of the predicate's category, or `NO_ACTION` if the parser lacks it."""
    slot: Int[Array, " gold"]
    argument: Int[Array, " gold"]


def encode_gold(inventory: Inventory, sentences: Iterable[Iterable[Dependency]]) -> Gold:
    """The dependencies of all the sentences, end to end."""
    rows = []
    for dependency in (d for sentence in sentences for d in sentence):
        action = inventory.shift(dependency.category)
        action = NO_ACTION if action is None or dependency.slot >= MAX_ATOMS else action
        rows.append((dependency.predicate, action, dependency.slot, dependency.argument))
    return Gold(*np.array(rows, np.int32).reshape(-1, 4).T)


def compile_links(
    inventory: Inventory, conventions: Conventions, words: Iterable[str]
) -> tuple[LinkTables, Int[np.ndarray, " words"]]:
    """The tables, and the kind of each word."""
    kinds: dict[str, int] = {}
    of_words = [kinds.setdefault(conventions.typical(word), len(kinds)) for word in words]
    rows: dict[tuple[Category, Entry], int] = {}
    entries = [
        [rows.setdefault((c, conventions.entry(word, c)), len(rows)) for c in inventory.supertags]
        for word in kinds
    ]
    productions = inventory.productions
    size = max(category.size for p in productions for category in (p.parent, *p.children))
    nothing = Link((), ())
    links = [
        conventions.link(p.parent, *p.children) if p.children else nothing for p in productions
    ]

    def stacked(items: list[Any]) -> Any:
        return jax.device_put(jax.tree.map(lambda *leaves: np.stack(leaves), *items))

    tables = LinkTables(
        entries=stacked([_encode_entry(*key, size) for key in rows]),
        links=stacked([_encode_link(link, size) for link in (*links, nothing)]),
        rows=jax.device_put(np.array(entries, np.int32)),
    )
    return tables, np.array(of_words, np.int32)


def _dense(names: Iterable[int]) -> dict[int, int]:
    """Renumbers variables from 0 in order of appearance, so that they fit the positions."""
    return {name: i for i, name in enumerate(dict.fromkeys(names))}


def _encode_entry(category: Category, entry: Entry, size: int) -> Entries:
    ids = _dense([OWN, *entry.variables])
    at = [ids[name] for name in entry.variables]
    position = argument_positions(category)
    slot_variable = np.full(MAX_ATOMS, NOWHERE, np.int32)
    waiting = np.zeros(size, np.int32)
    for slot in entry.slots:
        slot_variable[slot] = at[position[slot - 1]]
        waiting[slot_variable[slot]] += 1
    return Entries(padded([at], OWN, size)[0], waiting, slot_variable)  # type: ignore[arg-type]


def _encode_link(link: Link, size: int) -> Links:
    fresh = _dense(i for side, i in link.sources if side == FRESH)
    sources = [side * size + (fresh[i] if side == FRESH else i) for side, i in link.sources]
    pairs = np.zeros((size, 2), np.int32)
    for row, (left, right) in zip(pairs, link.pairs, strict=False):
        row[:] = left, size + right
    count = np.int32(len(link.pairs))
    return Links(pairs, count, padded([sources], 3 * size - 1, size)[0])  # type: ignore[arg-type]
