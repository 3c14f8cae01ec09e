"""Runs of tokens that a user says must be constituents."""

import itertools
import numbers
from typing import Any, NamedTuple

from xccg.grammar.category import Category, parse_category

MAX_SPANS = 256


class Span(NamedTuple):
    start: int
    end: int
    """One past its last token."""
    category: Category | None = None

    def __str__(self) -> str:
        return f"({', '.join(str(part) for part in self if part is not None)})"


def _span(item: Any, length: int) -> Span:
    is_span = isinstance(item, list | tuple) and len(item) in (2, 3)
    if not (is_span and all(isinstance(x, numbers.Integral) and x is not True for x in item[:2])):
        raise ValueError(f"a span is (start, end) or (start, end, category), not {item!r:.60}")
    (start, end), category = item[:2], item[2] if item[2:] else None
    span = Span(int(start), int(end), None if category is None else parse_category(str(category)))
    if not 0 <= start < end <= length:
        raise ValueError(f"the span {span} is empty or lies outside the sentence's {length} tokens")
    return span


def read_spans(items: Any, length: int) -> tuple[Span, ...]:
    """Checks a sentence's spans. A `ValueError` says why no parse could have them."""
    if not isinstance(items, list | tuple):
        raise ValueError(f"its spans must be a list, not {items!r:.60}")
    if len(items) > MAX_SPANS:
        raise ValueError(f"it has more than {MAX_SPANS} spans")
    spans = sorted({_span(item, length) for item in items}, key=lambda s: (*s[:2], str(s.category)))
    labelled = {span[:2] for span in spans if span.category}
    spans = [span for span in spans if span.category or span[:2] not in labelled]
    for a, b in itertools.combinations(spans, 2):
        if a.start < b.start < a.end < b.end:
            raise ValueError(f"the spans {a} and {b} cross")
        if a[:2] == b[:2]:
            raise ValueError(f"the spans {a} and {b} differ only in their categories")
    return tuple(spans)
