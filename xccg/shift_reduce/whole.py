"""The search for whole derivations, which training and parsing share.

It is the beam of `search.beam` with three additions: states that mean the same are merged, and
those with one future give way to others; a user's spans mask the actions; and a parse with one root
goes before any in fragments.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Float, Int, UInt32

from xccg.grammar.combinators import LEFT
from xccg.search.beam import beam_search
from xccg.search.lattice import Lattice
from xccg.search.system import IMPOSSIBLE, Action, Address, Choice, Policy
from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.state import Meaning, Recall, ShiftReduce, State, has_one_root
from xccg.shift_reduce.tables import Attachment

BATCH = "sentences"
"""The name of the vmapped axis."""


def _mix(a: Array, b: Array) -> UInt32[Array, ""]:
    bits = jnp.uint32(a) * np.uint32(0x85EBCA6B) + jnp.uint32(b) * np.uint32(0x9E3779B1) + 1
    bits = (bits ^ (bits >> 15)) * np.uint32(0xC2B2AE35)
    return bits ^ (bits >> 13)


class Merging(ShiftReduce):
    """Keeps in each state a hash of its supertags and of which word attaches to which."""

    crowding = 3.0

    def initial(self) -> State:
        return super().initial()._replace(meaning=Meaning(*jnp.zeros(3, jnp.uint32)))

    def step(self, state: State, address: Address, action: Action, recall: Recall) -> State:
        tables, after = self.tables, super().step(state, address, action, recall)
        own, left = state.meaning, recall(state.below).meaning
        kind, attachment = tables.kind[action], tables.attachment[action]
        head = jnp.where((kind == Kind.REDUCE) & (tables.head[action] == LEFT), left.head, own.head)
        # A modifier of a coordination means something else than one of its first conjunct.
        head = jnp.where(attachment == Attachment.COORDINATES, left.head + own.head, head)
        head = jnp.where(kind == Kind.SHIFT, _mix(state.queue, action), head)
        link = jnp.where(attachment == Attachment.LINKS, _mix(left.head, own.head), 0)
        choices = own.choices + jnp.where(kind == Kind.SHIFT, head, link)
        under = recall(after.below).meaning.stack
        stack = _mix(under, jnp.where(after.finished, state.top.category, after.top.category))
        return after._replace(meaning=Meaning(head, choices, stack + after.finished))

    def future(self, state: State) -> UInt32[Array, ""]:
        return state.meaning.stack + jnp.uint32(state.queue)

    def past(self, state: State) -> UInt32[Array, ""]:
        return state.meaning.choices


class Spans(NamedTuple):
    """Runs of words that must be constituents, and do not cross. Padding is empty runs at 0."""

    start: Int[Array | np.ndarray, "*batch spans"]
    end: Int[Array | np.ndarray, "*batch spans"]
    categories: Bool[Array | np.ndarray, "*batch spans categories"]
    """Those that each may have."""

    def mask(self, state: State, recall: Recall) -> Bool[Array, " kinds"]:
        """Whether a shift, a unary action and a reduce keep to the spans. Finish is as a shift."""
        start, end, first = self.start, self.end, recall(state.below).queue
        due = (end == state.queue) & (start < end)
        fits = self.categories[:, state.top.category]
        fits |= (state.unary_run > 0) & self.categories[:, state.left.category]
        mislabelled = jnp.any(due & (start == first) & ~fits)
        unbuilt = jnp.any(due & (start < first))
        crossed = jnp.any((start == first) & (end > state.queue))
        return jnp.stack([~(mislabelled | unbuilt), True, ~(mislabelled | crossed)])


class Search(struct.PyTreeNode):
    beam: int = struct.field(pytree_node=False)
    whole: bool = struct.field(pytree_node=False, default=False)
    """Without it and without `roots`, this is the paper's search."""
    roots: Bool[Array | np.ndarray, " categories"] | None = None
    """A parse is complete only if its category is among these."""

    def explore(self, system: ShiftReduce, policy: Policy, spans: Spans | None = None) -> Lattice:
        if self.whole:
            system = Merging(system.tables, system.candidates, system.length)

        def barred(state: State, choice: Choice, recall: Recall) -> Float[Array, " options"]:
            assert spans
            return jnp.where(spans.mask(state, recall)[choice.features.kinds], 0.0, IMPOSSIBLE)

        policy = jax.lax.stop_gradient(policy)
        return beam_search(system, policy, self.beam, BATCH, mask=barred if spans else None)

    def complete(self, lattice: Lattice) -> Bool[Array, "steps beam"]:
        complete = has_one_root(lattice.states)
        if self.roots is None:
            return complete
        root = lattice.states.left.category[1:]  # Finishing makes it a child.
        return complete & jnp.asarray(self.roots)[root]

    def wanted(self, lattice: Lattice) -> Bool[Array, "steps beam"]:
        """Which finished sequences may enter the k-best list."""
        complete, insists = self.complete(lattice), self.whole or self.roots is not None
        return complete | ~(insists & jnp.any(complete & lattice.edges.finished))
