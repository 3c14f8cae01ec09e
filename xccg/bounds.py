"""Types for settings with a range, which configs and flags are checked against."""

import math
from typing import Annotated, NamedTuple


class Bounds(NamedTuple):
    low: float = 0
    high: float = math.inf


Positive = Annotated[int, Bounds(1)]
Probability = Annotated[float, Bounds(0, 1)]
Share = Annotated[float, Bounds(0, 0.99999)]
"""A probability short of 1, such as a dropout rate."""
Beam = Annotated[int, Bounds(1, 1024)]
"""A beam's width or the length of an n-best list. Memory grows with it."""

RANKED = 16
"""How many supertags of each word are kept for the parser to choose from."""
