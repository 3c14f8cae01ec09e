"""The dependencies of a parser's actions, by the compiled form of `grammar.dependencies`."""

from array import array
from collections.abc import Sequence

import numpy as np

from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import Filled, extract_from_steps, fill_slots
from xccg.kernels import Kernel
from xccg.shift_reduce.inventory import Inventory

_compiled = Kernel(fill_slots)


def _fill(code: array) -> Filled:
    return _compiled(np.frombuffer(code, np.int64))


def dependencies_of(
    inventory: Inventory, actions: Sequence[int], words: Sequence[str], conventions: Conventions
) -> list[Dependency]:
    """Those of the derivation that an `inventory`'s `actions` build over the `words`."""
    return extract_from_steps(inventory.steps(actions), words, conventions, _fill)
