"""The transition system, as pure functions of one state, and the features of Table 1."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Int, UInt32

from xccg.grammar.combinators import LEFT
from xccg.search.system import Action, Address, Choice
from xccg.shift_reduce.inventory import MAX_UNARY_RUN, Kind, max_steps, unary_budget
from xccg.shift_reduce.tables import NO_ACTION, NO_CATEGORY, RARE_CATEGORY, Tables

NO_WORD = -1
_OFFERED: Any = Kind.SHIFT, Kind.REDUCE, Kind.UNARY, Kind.SHIFT


class Subtree(NamedTuple):
    category: Int[Array, ""]
    head: Int[Array, ""]
    """The position of its head word."""


class Meaning(NamedTuple):
    """Hashes that tell whether two states have the same past and the same future."""

    head: UInt32[Array, ""]
    """Of the top subtree's head word and its supertag, or of all its conjuncts'."""
    choices: UInt32[Array, ""]
    """Of every supertag and attachment so far, in any order."""
    stack: UInt32[Array, ""]
    """Of the categories on the stack."""


class State(NamedTuple):
    """The top of the stack, with a pointer to the rest. An empty stack lies on itself."""

    top: Subtree
    left: Subtree
    """The top subtree's left child, or its only one."""
    right: Subtree
    below: Address
    """The address of a state whose stack is this one's without its top."""
    queue: Int[Array, ""]
    """The position of the next word to shift."""
    unary_run: Int[Array, ""]
    unary_total: Int[Array, ""]
    finished: Bool[Array, ""]
    meaning: Any = None
    """A `Meaning`, if the search merges states."""


Recall = Callable[[Address], State]


class Features(NamedTuple):
    """The 40 templates of Table 1: a word, a POS tag and a category for each of 8 subtrees, and
    a word and a POS tag at each of 8 positions around the front of the queue."""

    positions: tuple[Int[Array, ""], ...]
    """The head word of each subtree; then, beyond the paper, the first words of s0 and s1."""
    categories: tuple[Int[Array, ""], ...]
    queue: Int[Array, ""]
    units: Int[Array, " rules"]
    """The output unit of each action on offer, after the shifts."""
    kinds: Int[Array | np.ndarray, " options"]
    """The `Kind` of each. Finish counts as a shift."""


STACK, SUBTREES = 4, 8
S0, S1, S2, S3, S0_LEFT, S0_RIGHT, S1_LEFT, S1_RIGHT, S0_START, S1_START = range(10)
SHIFTED, QUEUED = 4, 4
"""The templates s.w0 to s.w3, and q0 to q3."""


def stack_subtrees(state: State, recall: Recall) -> tuple[list[Subtree], list[Array]]:
    """s0, s1, s2, s3, s0.l, s0.r, s1.l and s1.r, and where s0 and s1 start."""
    s1 = recall(state.below)
    s2 = recall(s1.below)
    s3 = recall(s2.below)
    subtrees = [state.top, s1.top, s2.top, s3.top, state.left, state.right, s1.left, s1.right]
    return subtrees, [s1.queue, s2.queue]


def _nothing() -> Subtree:
    return Subtree(jnp.int32(NO_CATEGORY), jnp.int32(NO_WORD))


def _select(condition: Array, a: Subtree, b: Subtree) -> Subtree:
    return jax.tree.map(lambda x, y: jnp.where(condition, x, y), a, b)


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
        zero = jnp.int32(0)
        return State(_nothing(), _nothing(), _nothing(), zero, zero, zero, zero, jnp.bool(False))

    def choice(self, state: State, recall: Recall) -> Choice:
        tables = self.tables
        subtrees, starts = stack_subtrees(state, recall)
        s0, s1 = subtrees[:2]
        words_remain = state.queue < self.length
        unary_allowed = (state.unary_run < MAX_UNARY_RUN) & (
            state.unary_total < unary_budget(self.length)  # type: ignore[arg-type]
        )
        shifts = jnp.where(words_remain, self.candidates[state.queue], NO_ACTION)
        reduces = tables.binary[tables.pair[s1.category, s0.category]]
        unaries = jnp.where(unary_allowed, tables.unary[s0.category], NO_ACTION)
        finish = jnp.where(words_remain, NO_ACTION, tables.finish)
        actions = jnp.concatenate([shifts, reduces, unaries, finish[None]])

        categories, heads = zip(*subtrees, strict=True)
        features = Features(
            positions=(*heads, *starts),
            categories=tuple(jnp.where(c < tables.embedded, c, RARE_CATEGORY) for c in categories),
            queue=state.queue,
            units=tables.unit[actions[len(shifts) :]],
            kinds=np.repeat(np.int32(_OFFERED), [len(shifts), len(reduces), len(unaries), 1]),
        )
        return Choice(actions, actions != NO_ACTION, features)

    def step(self, state: State, address: Address, action: Action, recall: Recall) -> State:
        tables, under = self.tables, recall(state.below)
        shift, unary, reduce = (tables.kind[action] == kind for kind in Kind)
        left = _select(reduce, under.top, _select(unary, state.top, _nothing()))
        right = _select(reduce, state.top, _nothing())
        head = jnp.where(tables.head[action] == LEFT, left.head, right.head)
        return State(
            top=Subtree(tables.result[action], jnp.where(shift, state.queue, head)),
            left=left,
            right=right,
            below=jnp.where(shift, address, jnp.where(reduce, under.below, state.below)),
            queue=state.queue + shift,
            unary_run=jnp.where(unary, state.unary_run + 1, 0),
            unary_total=state.unary_total + unary,
            finished=action == tables.finish,
        )

    def is_final(self, state: State) -> Bool[Array, ""]:
        return state.finished


def has_one_root(states: State) -> Bool[Array, "steps beam"]:
    """For each edge of a lattice with these states, whether it leads to a stack of one subtree."""
    return states.top.category.ravel()[states.below[1:]] == NO_CATEGORY
