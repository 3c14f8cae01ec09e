"""The search for whole derivations, which training and parsing share.

It is the beam of `search.beam` with three additions: states that mean the same are merged, and
those with one future give way to others; a user's spans mask the actions; and a parse with one root
goes before any in fragments. The loops of `xccg.cpu` run the plain functions here too.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, UInt32

from xccg.grammar.combinators import LEFT
from xccg.search.beam import Mask, beam_search, retrace, sample
from xccg.search.forest import Paths, best_paths
from xccg.search.lattice import Lattice
from xccg.search.system import IMPOSSIBLE, Action, Address, Choice, Policy
from xccg.shift_reduce.inventory import Kind, max_steps
from xccg.shift_reduce.state import Recall, ShiftReduce, State, has_one_root
from xccg.shift_reduce.tables import Attachment, Tables

BATCH = "sentences"
"""The name of the vmapped axis."""


CROWDING = 3.0
"""See `Mergeable.crowding`."""


class Meaning(NamedTuple):
    """Hashes that tell whether two states have the same past and the same future."""

    heads: UInt32[Array, ""]
    """Of the top subtree's head word and its supertag, or of all its conjuncts'."""
    past: UInt32[Array, ""]
    """Of every supertag and attachment so far, in any order."""
    stack: UInt32[Array, ""]
    """Of the categories on the stack."""
    future: UInt32[Array, ""]
    """Of the stack and the queue."""


def _mix(a: Any, b: Any) -> UInt32[Array, ""]:
    bits = jnp.uint32(a) * np.uint32(0x85EBCA6B) + jnp.uint32(b) * np.uint32(0x9E3779B1)
    bits = jnp.uint32(bits + 1)  # Numba widens each result, so these casts are what wraps it.
    bits = jnp.uint32((bits ^ (bits >> 15)) * np.uint32(0xC2B2AE35))
    return jnp.uint32(bits ^ (bits >> 13))


def next_meaning(
    tables: Tables, action: Action, after: State, own: Meaning, left: Meaning, rest: Meaning
) -> Meaning:
    """The meaning of the state `after` an action.

    Args:
        tables: The grammar.
        action: The action that was taken.
        after: The state that it led to.
        own: The meaning of the state in which it was taken.
        left: The meaning of the state under that one.
        rest: The meaning of the state under `after`.
    """
    kind, attachment = tables.kind[action], tables.attachment[action]
    heads = jnp.where((kind == Kind.REDUCE) & (tables.head[action] == LEFT), left.heads, own.heads)
    # A modifier of a coordination means something else than one of its first conjunct.
    heads = jnp.where(attachment == Attachment.COORDINATES, left.heads + own.heads, heads)
    heads = jnp.where(kind == Kind.SHIFT, _mix(after.head, action), heads)
    link = jnp.where(attachment >= Attachment.LINKS, _mix(left.heads, own.heads), np.uint32(0))
    past = own.past + jnp.where(kind == Kind.SHIFT, heads, link)
    top = jnp.where(after.finished, after.left, after.category)  # Finishing makes it a child.
    stack = _mix(rest.stack, top) + jnp.uint32(after.finished)
    return Meaning(heads, past, stack, stack + jnp.uint32(after.queue))


class Merging(ShiftReduce):
    """Keeps in each state a hash of its supertags and of which word attaches to which."""

    crowding = CROWDING

    def initial(self) -> State:
        return super().initial()._replace(meaning=Meaning(*jnp.zeros(4, jnp.uint32)))

    def step(self, state: State, address: Address, action: Action, recall: Recall) -> State:
        after = super().step(state, address, action, recall)
        meanings = state.meaning, recall(state.below).meaning, recall(after.below).meaning
        return after._replace(meaning=next_meaning(self.tables, action, after, *meanings))

    def future(self, state: State) -> UInt32[Array, ""]:
        return state.meaning.future

    def past(self, state: State) -> UInt32[Array, ""]:
        return state.meaning.past


class Spans(NamedTuple):
    """Runs of words that must be constituents, and do not cross. Padding is empty runs at 0."""

    start: Int[Array | np.ndarray, "*batch spans"]
    end: Int[Array | np.ndarray, "*batch spans"]
    categories: Bool[Array | np.ndarray, "*batch spans categories"]
    """Those that each may have."""


def span_forbids(spans: Spans, span: int | slice, state: State, under: State) -> tuple[Any, Any]:
    """Whether a span forbids a shift or finish in `state`, and whether it forbids a reduce.

    `span` indexes one sentence's `spans`, and `state` lies on `under`. Unary actions are free.
    """
    start, end, first = spans.start[span], spans.end[span], under.queue
    due = (end == state.queue) & (start < end)
    fits = spans.categories[span, state.category]
    fits |= (state.unary_run > 0) & spans.categories[span, state.left]
    mislabelled = due & (start == first) & ~fits
    unbuilt, crossed = due & (start < first), (start == first) & (end > state.queue)
    return mislabelled | unbuilt, mislabelled | crossed


def _mask(spans: Spans | None) -> Mask | None:
    def barred(state: State, choice: Choice, recall: Recall) -> Float[Array, " options"]:
        assert spans
        shift, reduce = span_forbids(spans, slice(None), state, recall(state.below))
        forbidden = jnp.stack([shift.any(), False, reduce.any()])
        return jnp.where(forbidden[choice.features.kinds], IMPOSSIBLE, 0.0)

    return barred if spans else None


def _hashing(system: ShiftReduce) -> Merging:
    return Merging(system.tables, system.candidates, system.length)


class Search(struct.PyTreeNode):
    beam: int = struct.field(pytree_node=False)
    whole: bool = struct.field(pytree_node=False, default=False)
    """Without it and without `roots`, this is the paper's search."""
    roots: Bool[Array | np.ndarray, " categories"] | None = None
    """A parse is complete only if its category is among these."""
    hashes: bool = struct.field(pytree_node=False, default=False)
    """Whether states have the hashes that `paths` needs, even if none are merged."""

    def explore(self, system: ShiftReduce, policy: Policy, spans: Spans | None = None) -> Lattice:
        """The beam search of one sentence, through which no gradient flows."""
        system = _hashing(system) if self.whole or self.hashes else system
        policy = jax.lax.stop_gradient(policy)
        return beam_search(system, policy, self.beam, BATCH, mask=_mask(spans), merge=self.whole)

    def paths(self, system: ShiftReduce, lattice: Lattice, k: int) -> Paths:
        """The `k` best wanted sequences in the forest of a `lattice` that `explore` gave."""
        longest = max_steps(system.length)  # type: ignore[arg-type]
        return best_paths(_hashing(system), lattice, k, self.wanted(lattice), longest)

    def retrace(
        self,
        system: ShiftReduce,
        policy: Policy,
        actions: Int[Array, "k steps"],
        spans: Spans | None = None,
    ) -> Lattice:
        """The lattice of just these sequences of `actions`, with their true scores."""
        policy = jax.lax.stop_gradient(policy)
        return retrace(_hashing(system), policy, actions, BATCH, _mask(spans))

    def sample(self, system: ShiftReduce, policy: Policy, k: int, key: PRNGKeyArray) -> Lattice:
        """The lattice of `k` sequences that are drawn from the policy."""
        return sample(_hashing(system), jax.lax.stop_gradient(policy), k, key, BATCH)

    def complete(self, lattice: Lattice) -> Bool[Array, "steps beam"]:
        complete = has_one_root(lattice.states)
        if self.roots is None:
            return complete
        root = lattice.states.left[1:]  # Finishing makes it a child.
        return complete & jnp.asarray(self.roots)[root]

    def wanted(self, lattice: Lattice) -> Bool[Array, "steps beam"]:
        """Which finished sequences may enter the k-best list."""
        complete, insists = self.complete(lattice), self.whole or self.roots is not None
        return complete | ~(insists & jnp.any(complete & lattice.edges.finished))
