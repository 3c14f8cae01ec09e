"""Labelled dependencies from a derivation, by unifying head variables.

This version is the definition; the counts on the device are tested against it.
"""

from collections.abc import Iterable, Sequence

from xccg.grammar.category import Category, argument_positions
from xccg.grammar.coindexation import FRESH, OWN, Conventions, Dependency, Link
from xccg.grammar.derivation import Derivation
from xccg.grammar.steps import Step, flatten, for_each_step


@for_each_step
def _entry(
    step: Step, conventions: Conventions, typical: str
) -> tuple[tuple[int, ...], int, list[tuple[int, int]]]:
    """A word's variable at each position, how many it has, and each slot with its variable."""
    variables, slots = conventions.entry(typical, step.category)
    position = argument_positions(step.category)
    return variables, 1 + max(variables), [(slot, variables[position[slot - 1]]) for slot in slots]


@for_each_step
def _link(step: Step, conventions: Conventions) -> tuple[Link, int]:
    """What a rule does to its children's variables, and how many new ones it needs."""
    link = conventions.link(step.category, *step.children)
    return link, 1 + max((i for side, i in link.sources if side == FRESH), default=-1)


def extract(derivation: Derivation, conventions: Conventions) -> list[Dependency]:
    """Reads the scored dependencies off a derivation.

    Args:
        derivation: A complete derivation, or fragments that are joined by `GLUE`.
        conventions: The co-indexation of its categories.

    Returns:
        The dependencies, sorted by predicate, slot and argument.
    """
    steps, leaves = flatten(derivation)
    return extract_from_steps(steps, [leaf.word for leaf in leaves], conventions)


def extract_from_steps(
    steps: Iterable[Step], words: Sequence[str], conventions: Conventions
) -> list[Dependency]:
    """`extract`, for a caller that has the derivation's `steps` in postorder, and its `words`."""
    # A variable is a number. It has the words that head it, or else the slots that wait for those,
    # each as a predicate, a slot and a rule. Once it is merged into another, that one has them.
    heads: dict[int, list[int]] = {}
    waiting: dict[int, list[tuple[int, int, int]]] = {}
    merged: dict[int, int] = {}
    stack: list[list[int]] = []
    categories: list[Category] = []
    found, count = [], 0

    def find(variable: int) -> int:
        while variable in merged:
            variable = merged[variable]
        return variable

    for step in steps:
        if not step.arity:
            index = len(categories)
            variables, new, slots = _entry(step, conventions, conventions.typical(words[index]))
            categories.append(step.category)
            heads[count + OWN] = [index]
            for slot, variable in slots:
                waiting.setdefault(count + variable, []).append((index, slot, 0))
            stack.append([count + variable for variable in variables])
            count += new
            continue
        (pairs, sources, rule), new = _link(step, conventions)
        right = stack.pop()
        left = stack.pop() if step.arity == 2 else right
        for i, j in pairs:
            if (kept := find(left[i])) != (other := find(right[j])):
                merged[other] = kept
                if other in heads:
                    heads.setdefault(kept, []).extend(heads[other])
                if other in waiting:
                    waiting.setdefault(kept, []).extend(waiting[other])
        # Fill only after all pairs are united, so that their order cannot matter.
        for i, _ in pairs:
            if (kept := find(left[i])) in heads:
                for predicate, slot, stamp in waiting.pop(kept, ()):
                    for head in heads[kept]:
                        found.append((predicate, slot, head, stamp))
        sides = left, right, range(count, count := count + new)
        stack.append([sides[side][i] for side, i in sources])
        for variable in waiting.keys() & map(find, stack[-1]) if rule else ():
            waiting[variable] = [(word, slot, rule) for word, slot, _ in waiting[variable]]

    found.sort()
    listed = [Dependency(word, categories[word], slot, to, rule) for word, slot, to, rule in found]
    return [each for each in listed if conventions.is_scored(each, words)]
