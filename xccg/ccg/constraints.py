"""What a user may demand of a parse: its root, its words' categories, and its constituents."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from xccg.errors import InputError
from xccg.grammar.category import (
    Category,
    CategoryError,
    matches,
    parse_category,
)
from xccg.shift_reduce.inventory import Inventory
from xccg.shift_reduce.tables import RARE_CATEGORY, number_categories
from xccg.shift_reduce.whole import Spans
from xccg.text.spans import Span


class Constraints(NamedTuple):
    """Those of one sentence."""

    categories: Sequence[Category | None] = ()
    """Empty, or one for each word."""
    spans: Sequence[Span] = ()


def allowed(inventory: Inventory, patterns: Sequence[Category]) -> Bool[np.ndarray, " categories"]:
    """Which of the inventory's categories match a pattern. With none, all do."""
    return _allowed(inventory, tuple(patterns))


@functools.lru_cache(maxsize=1 << 10)
def _allowed(inventory: Inventory, patterns: tuple[Category, ...]) -> np.ndarray:
    found = (
        not patterns or any(matches(c, p) for p in patterns) for c in number_categories(inventory)
    )
    return np.array([*[not patterns] * (RARE_CATEGORY + 1), *found])


def span_arrays(inventory: Inventory, lists: Sequence[Sequence[Span]], width: int) -> Spans:
    """The `lists` of several sentences' spans as arrays, each padded to `width`."""
    starts, ends = np.zeros((2, len(lists), width), np.int32)
    spans = Spans(starts, ends, np.ones((*starts.shape, len(allowed(inventory, []))), bool))
    for row, own in enumerate(lists):
        for i, (start, end, category) in enumerate(own):
            spans.start[row, i], spans.end[row, i] = start, end
            spans.categories[row, i] = allowed(inventory, [category] if category else [])
    return spans


def read_roots(text: str, inventory: Inventory) -> list[Category]:
    try:
        roots = list(map(parse_category, text.split()))
    except CategoryError as error:
        raise InputError("root", str(error)) from None
    if unknown := [root for root in roots if not allowed(inventory, [root]).any()]:
        raise InputError("root", f"the model has no category {unknown[0]}")
    return roots
