r"""CCGbank's co-indexation of lexical categories, from three rules and a few exceptions.

1. A word heads its own result, unless that result is an adjunct or a determiner, which passes its
   argument's head up. Every argument yields a dependency, except those that an adjunct only
   passes on.
2. An argument that lacks an NP, such as `S[to]\NP` or `S[dcl]/NP`, takes it from the nearest
   nominal argument: first one that the word has already consumed, then one still to come. This
   covers auxiliaries, control, raising, *tough* adjectives, relative pronouns and *which* + N.
3. A wh-word with no such argument fills the gap itself.
"""

import functools

from xccg.grammar.category import (
    Category,
    Functor,
    argument_positions,
    featureless,
    parse_category,
    passes_head,
    spine,
    target,
    unmarked,
)
from xccg.grammar.coindexation import Entry, head_variables

SUBJECT_CONTROL = frozenset({"promise", "promises", "promised", "promising"})
"""Verbs that lend their subject to an infinitive where others, like *persuade*, lend the object."""

_WH_PHRASES = ("NP", "S[wq]", "S[qem]")
_PIED_PIPED = parse_category("NP/NP")
"""What *some of* is to *whom*. It has the shape of an adjunct, but is headed by *some*."""


def _shape(category: Category) -> str:
    return featureless(category).text


def _is_extraction(argument: Functor) -> bool:
    """Whether the NP that it lacks was extracted, rather than an understood subject."""
    return argument.slash == "/" or target(argument).feature == "dcl"


class _Frame:
    """A category's arguments by slot, and the adjunct or determiner at its core, if any."""

    def __init__(self, category: Category) -> None:
        functors = dict(enumerate(reversed(spine(category)), 1))
        self.category = category
        self.arguments = {slot: functor.argument for slot, functor in functors.items()}
        self.position = dict(enumerate(argument_positions(category), 1))
        self.core = max((slot for slot, f in functors.items() if passes_head(f)), default=0)
        self.modified = _shape(self.arguments[self.core]) if self.core else None

    def nearest_first(self, slot: int) -> list[int]:
        """The other slots, in the order in which the second rule tries them."""
        return [*range(slot + 1, len(self.arguments) + 1), *range(slot - 1, 0, -1)]

    def is_pied_piped(self, slot: int) -> bool:
        return slot > self.core and self.modified == "NP" and self.arguments[slot] == _PIED_PIPED

    def antecedent(self, slot: int, argument: Functor, subject_control: bool) -> int | None:
        """The position that supplies the NP which the argument in `slot` lacks."""
        extracted, feature = _is_extraction(argument), target(argument).feature
        if not extracted and self._has_no_subject(feature):
            return None
        if subject_control and feature == "to":
            return self.position[1]
        for other in self.nearest_first(slot):
            shape = _shape(self.arguments[other])
            if other < self.core:
                break
            if shape == "NP" or (shape == "N" and (extracted or other == self.core)):
                return self.position[other]
            if self.is_pied_piped(other):
                return self.position[other] + 1
        if self.modified == r"S\NP" and not extracted:
            return self.position[1]
        if extracted and not self.core and target(self.category).text in _WH_PHRASES:
            return 0
        return None

    def _has_no_subject(self, feature: str | None) -> bool:
        """The exceptions to the second rule, for a verb phrase with this feature."""
        texts = [argument.text for argument in self.arguments.values()]
        return (
            feature == "asup"  # at *least* ten
            or (feature == "adj" and self.modified in ("N", "NP"))  # a man in *white*
            or (feature == "to" and r"(NP\NP)/NP" in texts)  # a house in which *to live*
            or (bool(feature) and len(texts) > 2 and "NP[expl]" in texts)  # it is *hard to say*
        )


@functools.lru_cache(maxsize=1 << 14)
def ccgbank_entry(category: Category, subject_control: bool = False) -> Entry:
    category = unmarked(category)
    frame, variables = _Frame(category), head_variables(category, passes_head)

    def share(position: int, source: int) -> None:
        old, new = variables[position], variables[source]
        variables[:] = [new if v == old else v for v in variables]

    for slot in filter(frame.is_pied_piped, frame.arguments):
        variables[frame.position[slot] + 1] = max(variables) + 1
    for slot, argument in frame.arguments.items():
        if slot <= frame.core or not isinstance(argument, Functor):
            continue
        gap = frame.position[slot] + 1 + argument.result.size
        if _shape(argument.argument) == "NP":
            source = frame.antecedent(slot, argument, subject_control)
            if source is not None:
                share(gap, source)
        elif frame.arguments.get(slot + 1) == argument.argument:
            # *How tall is he*: the gap is the phrase that the word has just taken.
            for i in range(argument.argument.size):
                share(gap + i, frame.position[slot + 1] + i)
    numbers = {old: new for new, old in enumerate(dict.fromkeys(variables))}
    slots = tuple(slot for slot in frame.arguments if slot >= frame.core)
    return Entry(tuple(numbers[v] for v in variables), slots)
