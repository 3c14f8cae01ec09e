"""What the search needs of a transition system and of the network that scores it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from jaxtyping import Array, Bool, Float, Int, PyTree

State = TypeVar("State")
Address = Int[Array, ""]
Action = Int[Array, ""]

IMPOSSIBLE = -1e30
"""The score of what cannot happen. It is finite, so that no NaN reaches a gradient."""


class Choice(NamedTuple):
    """The actions on offer in a state, and what the network sees of that state.

    Attributes:
        actions: The id of each option's action. Every state has the same number of options.
        feasible: Which of the options are allowed in this state.
        features: Any pytree of arrays, for the policy to read.

    Examples:
        >>> def zero_or_one(features):
        ...     return Choice(jnp.array([0, 1]), jnp.array([True, True]), features)
    """

    actions: Int[Array, "*states options"]
    feasible: Bool[Array, "*states options"]
    features: Any


class System(Protocol[State]):
    """The interface of a transition system for one input. A state is a pytree of fixed shape.

    A system has the attribute `max_steps`, and these methods:

    - `initial()` returns the first state.
    - `choice(state, recall)` returns the `Choice` that the state offers.
    - `step(state, address, action, recall)` returns the state that the action leads to. `address`
      is the address of `state`.
    - `is_final(state)` returns whether the state ends a sequence.

    Every state that the search reaches has an address, and `recall(address)` fetches it. The first
    state has the address 0. A stack can thus be stored as its top item and the address of the rest,
    so that reordering the beam never copies a stack.

    Attributes:
        max_steps: The length of the longest action sequence. It sets the shapes of arrays, so it
            must be a Python integer.

    Examples:
        This system chooses two bits. Its state is a binary number: a 1, and then the bits so far.

        >>> class Bits:
        ...     max_steps = 2
        ...     def initial(self):
        ...         return jnp.int32(1)
        ...     def choice(self, state, recall):
        ...         return zero_or_one(features=state)
        ...     def step(self, state, address, action, recall):
        ...         return 2 * state + action
        ...     def is_final(self, state):
        ...         return state >= 4
    """

    @property
    def max_steps(self) -> int:
        """No action sequence is longer. It sets array shapes, so it may not be traced."""

    def initial(self) -> State: ...

    def choice(self, state: State, recall: Callable[[Address], State]) -> Choice: ...

    def step(
        self, state: State, address: Address, action: Action, recall: Callable[[Address], State]
    ) -> State:
        """The successor of `state`, which is itself at `address`."""

    def is_final(self, state: State) -> Bool[Array, ""]: ...


class Policy(Protocol):
    """The interface of a recurrent network that scores the actions of a `System`.

    Its *memory* is any pytree of arrays. It has these methods, of which only `recur` has to run
    step by step:

    - `initial()` returns the memory before the first step.
    - `encode(choice)` returns the inputs of a step, from the state's `Choice`.
    - `recur(memory, inputs)` returns the new memory.
    - `logits(memory, choice)` returns a logit for each option. The search takes a softmax over the
      feasible options.

    Examples:
        This policy makes the first bit 1 with probability 0.6, and the second with probability 0.9.

        >>> class Biased:
        ...     def initial(self):
        ...         return jnp.zeros(())
        ...     def encode(self, choice):
        ...         return jnp.where(choice.features == 1, 0.6, 0.9)
        ...     def recur(self, memory, inputs):
        ...         return inputs
        ...     def logits(self, memory, choice):
        ...         return jnp.log(jnp.array([1 - memory, memory]))
    """

    def initial(self) -> PyTree: ...

    def encode(self, choice: Choice) -> PyTree: ...

    def recur(self, memory: PyTree, inputs: PyTree) -> PyTree: ...

    def logits(self, memory: PyTree, choice: Choice) -> Float[Array, " options"]: ...


@runtime_checkable
class Critic(Protocol):
    """A policy with a say outside the softmax, which cannot tell that all the options are bad."""

    def doubt(self, memory: PyTree, choice: Choice) -> Float[Array, " options"]:
        """What to add to each option's log probability. It is never positive."""


@runtime_checkable
class Mergeable(Protocol):
    """The interface of a `System` in which different actions can lead to equivalent states.

    Such a system has the attribute `crowding`, and two more methods, which each return one integer:

    - `future(state)` is equal for states that allow the same actions from here on.
    - `past(state)` is equal for states that mean the same so far.

    Of the states that agree in both numbers, the beam keeps only the best.

    Attributes:
        crowding: A penalty that keeps the beam varied. When a state's successors compete for the
            beam, they pay it once for each better state that has the same `future`. Without it,
            states with the same `future` can fill the beam, and all meet the same dead end. It is
            not part of any score.

    Examples:
        >>> class MergeableBits(Bits):
        ...     crowding = 0.0
        ...     def future(self, state):
        ...         return jnp.sum(state < jnp.array([2, 4]))  # The number of bits to come.
        ...     def past(self, state):
        ...         return state
        >>> isinstance(MergeableBits(), Mergeable)
        True
    """

    crowding: float

    def future(self, state: Any) -> Array:
        """One number, equal for states that allow the same actions from here on."""

    def past(self, state: Any) -> Array:
        """Likewise for states that mean the same so far. Of those alike in both, one is kept."""
