"""Limits on input, and types for settings that configs and flags are checked against."""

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

MAX_CCG_TOKENS = 1024
MAX_TOKENS = 10_000
"""The longest sentence that is read in full. The CVG takes any of them, in pieces."""
MAX_TOKEN_LENGTH = 2048
MAX_LINE_LENGTH = 1 << 22
"""The most characters of a line of input that are held at once."""
