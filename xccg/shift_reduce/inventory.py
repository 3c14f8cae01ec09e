"""The parser's actions, collected from a treebank, and derivations as sequences of them."""

import enum
import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from jaxtyping import Int

from xccg.bounds import Positive
from xccg.formats.auto import Markup, format_postorder, is_fused, markup
from xccg.grammar import candc
from xccg.grammar.category import Category, parse_category
from xccg.grammar.combinators import classify, combine, head_child
from xccg.grammar.derivation import Derivation, Leaf, Node, glue, postorder
from xccg.grammar.steps import Step, step_of

MAX_ATOMS = 16
MAX_UNARY_RUN = 2


def unary_budget(words: int) -> int:
    """The most unary actions in a parse. It bounds the number of steps."""
    return words // 4 + 4


def max_steps(words: int) -> int:
    """A shift for each word, one reduce fewer, the unary actions, and finish."""
    return 2 * words + unary_budget(words)


class Kind(enum.IntEnum):
    """A kind of action. Its value is the number of subtrees that it takes off the stack."""

    SHIFT = 0
    UNARY = 1
    REDUCE = 2


class Production(NamedTuple):
    """An action that builds a subtree. One without children is a shift."""

    parent: Category
    children: tuple[Category, ...]
    head: int
    unit: str
    """The name of its output unit, which no other action feasible beside it shares."""


@dataclass(frozen=True)
class GrammarSettings:
    min_category_count: int = 1
    max_categories: Positive = 300
    """Only this many lexical categories are kept, starting with the most frequent."""
    rules: Literal["seen", "candc"] = "seen"
    """`seen` takes the rules that occur in the treebank. `candc` applies the C&C parser's rules to
    the pairs of categories that occur in the treebank."""
    max_results: Positive = 12
    """With `seen`, the largest number of parent categories for a child or a pair of children."""
    max_unary_results: int = 0
    """If this is not 0, it replaces `max_results` for unary rules."""


class Unusable(ValueError):
    """A derivation that the parser cannot build. The message names the kind of cause."""


class Inventory:
    """Numbers the actions: shifts first, so a supertag's id is its shift's, and finish last."""

    def __init__(self, productions: Iterable[Production]) -> None:
        self.productions = tuple(productions)
        self.finish = len(self.productions)
        self.supertags = tuple(p.parent for p in self.productions if not p.children)
        self._ids = {(p.parent, p.children): i for i, p in enumerate(self.productions)}

    def lines(self) -> list[str]:
        return [
            "\t".join(map(str, (p.unit, p.head, p.parent, *p.children))) for p in self.productions
        ]

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Self:
        def read(unit: str, head: str, *categories: str) -> Production:
            parent, *children = map(parse_category, categories)
            return Production(parent, tuple(children), int(head), unit)

        return cls(read(*line.split("\t")) for line in lines)

    def shift(self, category: Category) -> int | None:
        return self.action(category, ())

    def action(self, parent: Category, children: tuple[Category, ...]) -> int | None:
        return self._ids.get((parent, children))

    def oracle(self, derivation: Derivation) -> list[int]:
        """The one action sequence that builds a derivation."""
        actions, words, unary, run = [], 0, 0, 0
        for node in postorder(derivation):
            children = _children(node)
            if (action := self._ids.get((node.category, children))) is None:
                raise Unusable(_cause(node.category, children))
            actions.append(action)
            words += not children
            unary += len(children) == 1
            run = run + 1 if len(children) == 1 else 0
            if run > MAX_UNARY_RUN:
                raise Unusable(f"more than {MAX_UNARY_RUN} unary rules in a row")
        if unary > unary_budget(words):
            raise Unusable("too many unary rules for its length")
        return [*actions, self.finish]

    def replay(
        self, actions: Iterable[int], words: Sequence[str], tags: Sequence[str]
    ) -> Derivation:
        """The derivation that actions build. What is left on the stack is joined by `GLUE`."""
        stack: list[Derivation] = []
        queue = zip(words, tags, range(len(words)), strict=True)
        for action in actions:
            if action == self.finish:
                break
            parent, children, *_ = self.productions[action]
            if children:
                stack[-len(children) :] = [Node(parent, tuple(stack[-len(children) :]))]
            else:
                stack.append(Leaf(parent, *next(queue)))
        return glue(stack)

    def steps(self, actions: Iterable[int]) -> list[Step]:
        """The steps of the derivation that `actions` build, without any `GLUE`."""
        steps, finish = self._steps, self.finish
        return [steps[action] for action in actions if action != finish]

    def supertags_of(self, actions: Iterable[int]) -> tuple[Category, ...]:
        """The category that each word gets from a parse's `actions`."""
        return tuple([step.category for step in self.steps(actions) if not step.arity])

    def auto(self, actions: Iterable[int], words: Sequence[str], tags: Sequence[str]) -> str:
        """`format_derivation(replay(actions, words, tags))`, without building the derivation."""
        built = itertools.takewhile(lambda action: action != self.finish, actions)
        return format_postorder(map(self._markup.__getitem__, built), words, tags)

    @functools.cached_property
    def columns(self) -> tuple[Int[np.ndarray, " actions"], Int[np.ndarray, " actions"]]:
        """The `Kind` of each action, finish included, and which of its children is the head."""
        kinds = [*(len(each.children) for each in self.productions), Kind.UNARY]
        heads = [*(each.head for each in self.productions), 0]
        return np.array(kinds, np.int32), np.array(heads, np.int32)

    @functools.cached_property
    def _steps(self) -> list[Step]:
        return [step_of(each.parent, *each.children) for each in self.productions]

    @functools.cached_property
    def _markup(self) -> list[Markup]:
        return [markup(p.parent, p.head, len(p.children)) for p in self.productions]


def _children(node: Derivation) -> tuple[Category, ...]:
    return node.child_categories if isinstance(node, Node) else ()


@functools.cache
def _fault(category: Category) -> str | None:
    if is_fused(category):
        return "malformed category"
    return f"category of more than {MAX_ATOMS} atoms" if category.atom_count > MAX_ATOMS else None


def _cause(parent: Category, children: tuple[Category, ...]) -> str:
    missing = ("rare lexical category", "unary rule not allowed", "binary rule not allowed")
    return _fault(parent) or missing[len(children)]


def production(parent: Category, children: tuple[Category, ...]) -> Production:
    if not children:
        return Production(parent, children, 0, f"shift {parent}")
    rule = classify(parent, *children)
    # The result that a combinator gives first needs no more than the combinator's name.
    results = [c for r, c in combine(*children) if r == rule] if len(children) == 2 else []
    unit = f"{rule.name}{rule.degree or ''}" if parent in results[:1] else f"{rule.name} {parent}"
    return Production(parent, children, head_child(parent, *children), unit)


def collect(derivations: Iterable[Derivation], settings: GrammarSettings) -> Inventory:
    """Reads the lexical categories and the rules off a treebank, most frequent first."""
    counts = Counter((n.category, _children(n)) for d in derivations for n in postorder(d))
    results: dict[tuple[Category, ...], list[Category]] = {(): []}
    for parent, children in sorted(counts, key=lambda node: (-counts[node], str(node))):
        rare = not children and counts[parent, children] < settings.min_category_count
        if not rare and not any(map(_fault, (parent, *children))):
            results.setdefault(children, []).append(parent)

    lexical = results.pop(())[: settings.max_categories]
    if settings.rules == "candc":
        pairs = [children for children in results if len(children) == 2]
        singles = dict.fromkeys([*lexical, *(c for children in results for c in children)])
        results = {pair: list(candc.binary_results(*pair)) for pair in pairs}
        results |= {(child,): list(candc.unary_results(child)) for child in singles}
    else:
        most = {1: settings.max_unary_results or settings.max_results, 2: settings.max_results}
        results = {key: parents[: most[len(key)]] for key, parents in results.items()}
    return Inventory(
        production(parent, children)
        for children, parents in [((), lexical), *results.items()]
        for parent in dict.fromkeys(parents)
        if not _fault(parent)
    )
