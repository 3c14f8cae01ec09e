"""What a training objective returns for one example."""

from typing import NamedTuple

from jaxtyping import Array, Float, Real


class Loss(NamedTuple):
    """Sums over `decisions`, such as words, actions or sentences."""

    total: Float[Array, "*batch"]
    decisions: Real[Array, "*batch"]
    statistics: dict[str, Real[Array, "*batch"]]
