"""What a training objective returns for one example."""

from typing import NamedTuple

from jaxtyping import Array, Float, Real


class Loss(NamedTuple):
    """What a training objective returns. Each array has an entry for each example of a batch.

    Attributes:
        total: The loss, summed over the example's decisions.
        decisions: The number of decisions, such as words or actions, in the example. The gradient
            of a batch is divided by their sum.
        statistics: Other sums over the decisions, by name. The log shows their means.

    Examples:
        >>> def squared_error(params, batch, key):
        ...     errors = (params["mean"] - batch) ** 2
        ...     return Loss(errors, decisions=jnp.ones_like(errors), statistics={})
    """

    total: Float[Array, "*batch"]
    decisions: Real[Array, "*batch"]
    statistics: dict[str, Real[Array, "*batch"]]
