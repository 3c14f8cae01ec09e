"""The transition system, as pure functions of one state, and the features of Table 1.

The functions outside `ShiftReduce` work on scalars, so the loops of `xccg.cpu` run them too.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Int

from xccg.grammar.combinators import LEFT
from xccg.search.system import Action, Address, Choice
from xccg.shift_reduce.inventory import MAX_UNARY_RUN, Kind, max_steps, unary_budget
from xccg.shift_reduce.tables import NO_ACTION, NO_CATEGORY, RARE_CATEGORY, Tables

NO_WORD = -1
_OFFERED: Any = Kind.SHIFT, Kind.REDUCE, Kind.UNARY, Kind.SHIFT


class State(NamedTuple):
    """The top of the stack, with a pointer to the rest. An empty stack lies on itself."""

    category: Int[Array, ""]
    head: Int[Array, ""]
    """The position of the top subtree's head word."""
    left: Int[Array, ""]
    """The category of its left child, or of its only one."""
    left_head: Int[Array, ""]
    right: Int[Array, ""]
    right_head: Int[Array, ""]
    below: Address
    """The address of a state whose stack is this one's without its top."""
    queue: Int[Array, ""]
    """The position of the next word to shift."""
    unary_run: Int[Array, ""]
    unary_total: Int[Array, ""]
    finished: Bool[Array, ""]
    meaning: Any
    """A `whole.Meaning` if the search merges states, and otherwise None."""


Recall = Callable[[Address], State]


class Features(NamedTuple):
    """What the network sees of a parser's state: the feature templates of the paper's Table 1.

    Constants of the same module index `positions` and `categories`. `S0` to `S3` are the top four
    subtrees of the stack. `S0_LEFT`, `S0_RIGHT`, `S1_LEFT` and `S1_RIGHT` are the children of the
    top two. `S0_START` and `S1_START`, which the paper lacks, index only `positions`.

    Attributes:
        positions: The position of the head word of each of those subtrees. At `S0_START` and
            `S1_START` are the positions of the first words of the top two subtrees.
        categories: The category of each of those subtrees.
        queue: The position of the next word to shift.
        units: The output unit of each action on offer, other than the shifts.
        kinds: The `Kind` of each action on offer. Finishing counts as a shift.

    Examples:
        >>> from xccg.shift_reduce.state import S0_START
        >>> S0_START in policy.words.positions, S0_START in joint.words.positions
        (False, True)
    """

    positions: tuple[Int[Array, ""], ...]
    categories: tuple[Int[Array, ""], ...]
    queue: Int[Array, ""]
    units: Int[Array, " rules"]
    kinds: Int[Array | np.ndarray, " options"]


STACK, SUBTREES = 4, 8
S0, S1, S2, S3, S0_LEFT, S0_RIGHT, S1_LEFT, S1_RIGHT, S0_START, S1_START = range(10)
SHIFTED, QUEUED = 4, 4
"""The templates s.w0 to s.w3, and q0 to q3."""


def can_shift(state: State, length: Any) -> Bool[Array, ""]:
    """Whether any of the sentence's `length` words remain. If none do, the parser may finish."""
    return state.queue < length


def can_change(state: State, length: Any) -> Bool[Array, ""]:
    """Whether a unary rule may apply, in a sentence of `length` words."""
    return (state.unary_run < MAX_UNARY_RUN) & (state.unary_total < unary_budget(length))


def reduces(tables: Any, state: State, under: State) -> Int[Array, ""]:
    """The row of `tables.binary` whose actions unite the tops of `under` and `state`."""
    return tables.pair[under.category, state.category]


def successor(
    tables: Tables, state: State, under: State, address: Address, action: Action
) -> State:
    """The state that `action` leads to from `state`, which is at `address` and lies on `under`."""
    kind = tables.kind[action]
    shift, unary, reduce = kind == Kind.SHIFT, kind == Kind.UNARY, kind == Kind.REDUCE
    left_head = jnp.where(reduce, under.head, jnp.where(unary, state.head, NO_WORD))
    right_head = jnp.where(reduce, state.head, NO_WORD)
    head = jnp.where(tables.head[action] == LEFT, left_head, right_head)
    return State(
        category=tables.result[action],
        head=jnp.where(shift, state.queue, head),
        left=jnp.where(reduce, under.category, jnp.where(unary, state.category, NO_CATEGORY)),
        left_head=left_head,
        right=jnp.where(reduce, state.category, NO_CATEGORY),
        right_head=right_head,
        below=jnp.where(shift, address, jnp.where(reduce, under.below, state.below)),
        queue=state.queue + shift,
        unary_run=jnp.where(unary, state.unary_run + 1, 0),
        unary_total=state.unary_total + unary,
        finished=action == len(tables.kind) - 1,
        meaning=None,
    )


class ShiftReduce(struct.PyTreeNode):
    """The transition system of Zhang and Clark 2011, for one padded sentence."""

    tables: Tables
    candidates: Int[Array, "words candidates"]
    """The shifts that each word allows, padded with `NO_ACTION`."""
    length: Int[Array, ""]

    @property
    def max_steps(self) -> int:
        return max_steps(len(self.candidates))

    def initial(self) -> State:
        nothing, zeros = (jnp.int32(NO_CATEGORY), jnp.int32(NO_WORD)), [jnp.int32(0)] * 4
        return State._make([*nothing, *nothing, *nothing, *zeros, jnp.bool(False), None])

    def choice(self, state: State, recall: Recall) -> Choice:
        tables, s0, s1 = self.tables, state, recall(state.below)
        s2 = recall(s1.below)
        s3 = recall(s2.below)
        words_remain = can_shift(state, self.length)
        offered = (
            jnp.where(words_remain, self.candidates[state.queue], NO_ACTION),
            tables.binary[reduces(tables, s0, s1)],
            jnp.where(can_change(state, self.length), tables.unary[s0.category], NO_ACTION),
            jnp.where(words_remain, NO_ACTION, tables.finish)[None],
        )
        actions = jnp.concatenate(offered)

        subtrees = [(s.category, s.head) for s in (s0, s1, s2, s3)]
        for s in (s0, s1):
            subtrees += (s.left, s.left_head), (s.right, s.right_head)
        categories, heads = zip(*subtrees, strict=True)
        features = Features(
            positions=(*heads, s1.queue, s2.queue),
            categories=tuple(jnp.where(c < tables.embedded, c, RARE_CATEGORY) for c in categories),
            queue=state.queue,
            units=tables.unit[actions[self.candidates.shape[1] :]],
            kinds=np.repeat(np.int32(_OFFERED), list(map(len, offered))),
        )
        return Choice(actions, actions != NO_ACTION, features)

    def step(self, state: State, address: Address, action: Action, recall: Recall) -> State:
        return successor(self.tables, state, recall(state.below), address, action)

    def is_final(self, state: State) -> Bool[Array, ""]:
        return state.finished


def has_one_root(states: State) -> Bool[Array, "steps beam"]:
    """For each edge of a lattice with these states, whether it leads to a stack of one subtree."""
    return states.category.ravel()[states.below[1:]] == NO_CATEGORY
