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
    """The actions on offer in a state, and what the network sees of that state."""

    actions: Int[Array, "*states options"]
    feasible: Bool[Array, "*states options"]
    features: Any


class System(Protocol[State]):
    """A transition system for one input. States are pytrees of fixed shape.

    Every state that the search reaches keeps an address, the initial one 0, and `recall` fetches
    the state at an address. A stack is then its top item and the address of the rest, so
    reordering a beam never copies one.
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
    """A recurrent network over states, in three parts, since only `recur` needs a loop."""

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
    """A system in which different actions can lead to states that are alike."""

    crowding: float
    """What a state's successors yield in the contest for the beam, for each better one that has its
    future. Without it, variants of one past fill the beam, and they all meet the same dead end."""

    def future(self, state: Any) -> Array:
        """One number, equal for states that allow the same actions from here on."""

    def past(self, state: Any) -> Array:
        """Likewise for states that mean the same so far. Of those alike in both, one is kept."""
