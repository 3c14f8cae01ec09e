"""Labelled dependencies from a derivation, by unifying head variables.

This version is the definition; the counts on the device are tested against it.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from xccg.grammar.category import argument_positions
from xccg.grammar.coindexation import FRESH, OWN, Conventions, Dependency
from xccg.grammar.derivation import Derivation
from xccg.grammar.steps import Step, flatten, for_each_step

Filled = list[tuple[int, int, int, int]]
"""For each dependency, its predicate, slot, argument and rule."""
_END = -1
_HEADER = 5


@for_each_step
def _code(step: Step, conventions: Conventions, typical: str) -> bytes:
    """What a step does to variables, as numbers.

    The first five are its arity, its rule's id, the number of its new variables, and the lengths of
    two lists of pairs. The first list has the side and the place from which each position takes its
    variable. The second has a rule's positions to unite, or a word's slots with their variables.
    """
    if step.arity:
        pairs, sources, rule = conventions.link(step.category, *step.children)
    else:
        variables, slots = conventions.entry(typical, step.category)
        position = argument_positions(step.category)
        pairs = tuple((slot, variables[position[slot - 1]]) for slot in slots)
        sources, rule = tuple((FRESH, variable) for variable in variables), 0
    new = 1 + max((place for side, place in sources if side == FRESH), default=OWN)
    numbers = (number for pair in (*sources, *pairs) for number in pair)
    return array("q", (step.arity, rule, new, len(sources), len(pairs), *numbers)).tobytes()


def encode(steps: Iterable[Step], typical: Iterator[str], conventions: Conventions) -> bytes:
    """The code for `fill_slots`. `typical` gives what `Conventions.typical` makes of each word."""
    return b"".join(
        [_code(step, conventions, "" if step.arity else next(typical)) for step in steps]
    )


def _find(merged: list[int], variable: int) -> int:
    while merged[variable] != _END:
        variable = merged[variable]
    return variable


def _join(first: list[int], following: list[int], kept: int, other: int) -> None:
    """Puts the chain of the variable `other` before that of the variable `kept`."""
    last = first[other]
    if last != _END:
        while following[last] != _END:
            last = following[last]
        following[last], first[kept] = first[kept], first[other]


def fill_slots(code: Any) -> Filled:
    """Runs the `code` of a derivation's steps. Numba can compile this function.

    A variable is a number. It has a chain of the words that head it, or else a chain of the slots
    that wait for those. Once it is merged into another, that one has them.
    """
    none = [_END][:0]  # For Numba, this is an empty list of integers.
    merged, first_head, first_slot = none.copy(), none.copy(), none.copy()  # By variable.
    next_head, next_slot, rules, slots = none.copy(), none.copy(), none.copy(), [(0, 0)][:0]
    # Each subtree on the stack is the place in `variables` at which those of its positions start.
    variables, stack, found, at = none.copy(), none.copy(), [(0, 0, 0, 0)][:0], 0
    while at < len(code):
        arity, rule, fresh, start = code[at], code[at + 1], len(merged), len(variables)
        for _ in range(code[at + 2]):
            merged.append(_END)
            first_head.append(_END)
            first_slot.append(_END)
        right = stack.pop() if arity else 0
        left = stack.pop() if arity == 2 else right
        sources_end = at + _HEADER + 2 * code[at + 3]
        for i in range(at + _HEADER, sources_end, 2):
            side, place = code[i], code[i + 1]
            is_new = side == FRESH
            variables.append(fresh + place if is_new else variables[place + (left, right)[side]])
        stack.append(start)
        at = sources_end + 2 * code[at + 4]
        if not arity:
            for i in range(sources_end, at, 2):
                next_slot.append(first_slot[fresh + code[i + 1]])
                first_slot[fresh + code[i + 1]] = len(slots)
                slots.append((len(next_head), code[i]))
                rules.append(0)
            first_head[fresh + OWN] = len(next_head)
            next_head.append(_END)
            continue
        for i in range(sources_end, at, 2):
            kept = _find(merged, variables[left + code[i]])
            other = _find(merged, variables[right + code[i + 1]])
            if kept != other:
                merged[other] = kept
                _join(first_head, next_head, kept, other)
                _join(first_slot, next_slot, kept, other)
        # Fill only after all pairs are united, so that their order cannot matter.
        for i in range(sources_end, at, 2):
            kept = _find(merged, variables[left + code[i]])
            while first_head[kept] != _END and first_slot[kept] != _END:
                head, slot = first_head[kept], first_slot[kept]
                first_slot[kept] = next_slot[slot]
                while head != _END:
                    found.append((slots[slot][0], slots[slot][1], head, rules[slot]))
                    head = next_head[head]
        for i in range(start, len(variables) if rule else start):
            slot = first_slot[_find(merged, variables[i])]
            while slot != _END:
                rules[slot], slot = rule, next_slot[slot]
    return found


def extract(derivation: Derivation, conventions: Conventions) -> list[Dependency]:
    """Reads the scored dependencies off a derivation.

    Args:
        derivation: A complete derivation, or fragments that are joined by `GLUE`.
        conventions: The co-indexation of its categories.

    Returns:
        The dependencies, sorted by predicate, slot and argument.
    """
    flat = flatten(derivation)
    return extract_from_steps(flat.steps, flat.words, conventions)


def extract_from_steps(
    steps: Sequence[Step],
    words: Sequence[str],
    conventions: Conventions,
    fill: Callable[[bytes], Filled] = lambda code: fill_slots(array("q", code)),
) -> list[Dependency]:
    """`extract`, for a caller that has the derivation's `steps` in postorder, and its `words`.

    It may also have compiled `fill_slots`, and give that as `fill`.
    """
    found = sorted(fill(encode(steps, map(conventions.typical, words), conventions)))
    categories = [step.category for step in steps if not step.arity]
    listed = [Dependency(word, categories[word], slot, to, rule) for word, slot, to, rule in found]
    return [each for each in listed if conventions.is_scored(each, words)]
