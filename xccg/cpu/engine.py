"""The one place that chooses between JAX, which defines the parser, and the loops."""

import functools
import logging
from typing import Any, Literal

import flax.linen as nn
import numba
from jaxtyping import PyTree

from xccg.cpu.decoder import ScalarDecoder
from xccg.cpu.tagger import ScalarTagger
from xccg.cpu.verified import edited_files
from xccg.kernels import Kernel
from xccg.shift_reduce import chart
from xccg.shift_reduce.contextual import ContextualNetwork
from xccg.shift_reduce.network import ParserNetwork
from xccg.shift_reduce.tables import Grammar
from xccg.tagger.pieces import AdaptedEncoder, PretrainedEncoder
from xccg.tagger.shared import LightEncoder, SharedTagger
from xccg.training.sharding import is_one_cpu

Engine = Literal["auto", "jax"]
"""`auto` takes the loops wherever they are known to agree with JAX."""
_NEVER_IN_LOOPS = ParserNetwork, PretrainedEncoder, AdaptedEncoder
_CHART = "shift_reduce/chart.py"
_log = logging.getLogger(__name__)


@functools.cache
def _say_once(message: str) -> None:
    _log.warning("%s", message)


def _may_run(engine: Engine, network: Any, known: type[nn.Module]) -> bool:
    """Whether the loops may stand in for `network`, given that they implement the class `known`."""
    if engine == "jax" or not is_one_cpu() or isinstance(network, _NEVER_IN_LOOPS):
        return False
    if type(network) is not known:
        cause = f"they do not know the network {type(network).__name__}"
    elif edited := [name for name in edited_files() if name != _CHART]:
        cause = f"xccg/{edited[0]} has been edited since they were checked against JAX"
    elif numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        cause = "NUMBA_DISABLE_JIT is set"
    else:
        return True
    _say_once(f"JAX runs in place of the faster CPU loops, because {cause}.")
    return False


def beam_loops(
    engine: Engine, network: Any, params: PyTree, grammar: Grammar
) -> ScalarDecoder | None:
    """What stands in for `decode` with this parser network and its weights, or None for JAX."""
    if _may_run(engine, network, ContextualNetwork):
        return ScalarDecoder(network.shape, params, grammar)
    return None


def tagger_loops(engine: Engine, tagger: SharedTagger, params: PyTree) -> ScalarTagger | None:
    """What stands in for `read_words` with this tagger and its weights, or None for JAX."""
    encoder: Any = tagger.network.encoder
    if tagger.dtype == "float32" and _may_run(engine, encoder, LightEncoder):
        return ScalarTagger(encoder.shape, params, tagger.fixed)
    return None


@functools.cache
def fastest_chart() -> Any:
    """`chart.cheapest`, compiled unless it has been edited, perhaps beyond what Numba can read."""
    if _CHART not in edited_files():
        return Kernel(chart.cheapest)
    _say_once(f"The second step runs as plain Python, because xccg/{_CHART} has been edited.")
    return chart.cheapest
