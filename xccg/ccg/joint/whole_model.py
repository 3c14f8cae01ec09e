"""The global loss whose gradient reaches the supertagger and the encoder."""

import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import PRNGKeyArray, PyTree

from xccg.ccg.joint.loss import JointExample, JointLoss, parser_input
from xccg.search.objective import Loss
from xccg.shift_reduce.objectives import ExpectedF1Example, ExpectedF1Loss
from xccg.shift_reduce.tables import NO_ACTION


class WholeModelLoss(struct.PyTreeNode):
    """The parser's global loss over a fresh reading of the words, plus some of the local loss.

    Each sentence's global loss is weighted by its number of words, as in a corpus's F1.
    """

    local: JointLoss
    local_weight: float
    objective: ExpectedF1Loss | None
    """None leaves the local loss alone, which is the control."""
    candidates: int = struct.field(pytree_node=False)
    beta: float
    forced: bool = struct.field(pytree_node=False)
    dropout: bool = struct.field(pytree_node=False)

    def __call__(self, params: PyTree, example: ExpectedF1Example, key: PRNGKeyArray) -> Loss:
        batch: JointExample = example.tokens
        tagger_key, local_key, global_key = jax.random.split(key, 3)
        reading = self.local.tagger(
            params["tagger"], batch.words, tagger_key if self.dropout else None
        )
        local = self.local.of_reading(params, batch, reading, local_key)
        if self.objective is None:
            return local
        tokens = parser_input(batch, reading, self.candidates, self.forced)
        offered = (tokens.ratio >= self.beta) | self.forced  # type: ignore[operator]
        tokens = tokens._replace(candidates=jnp.where(offered, tokens.candidates, NO_ACTION))  # type: ignore[arg-type]
        loss = self.objective(params["parser"], example._replace(tokens=tokens), global_key)
        figures = {"global": loss.total, **loss.statistics}
        statistics = {name: local.decisions * value for name, value in figures.items()}
        total = statistics["global"] + self.local_weight * local.total
        return Loss(total, local.decisions, local.statistics | statistics)
