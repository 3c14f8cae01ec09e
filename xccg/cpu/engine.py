"""The one place that chooses between JAX, which defines the parser, and the loops."""

import dataclasses
import functools
import logging
from collections.abc import Callable
from typing import Any, Literal

import flax.linen as nn
import jax
import numba
from flax.traverse_util import flatten_dict
from jaxtyping import PyTree

from xccg.cpu.decoder import ScalarDecoder
from xccg.cpu.tagger import ScalarTagger
from xccg.cpu.verified import edited_files
from xccg.kernels import Kernel
from xccg.shift_reduce.contextual import ContextualNetwork
from xccg.shift_reduce.network import ParserNetwork
from xccg.shift_reduce.tables import Grammar
from xccg.tagger.pieces import AdaptedEncoder, PretrainedEncoder
from xccg.tagger.shared import LightEncoder, SharedTagger
from xccg.training.sharding import is_one_cpu

Engine = Literal["auto", "jax"]
"""`auto` takes the loops wherever they are known to agree with JAX."""
_NEVER_IN_LOOPS = ParserNetwork, PretrainedEncoder, AdaptedEncoder
_CHART = {"shift_reduce/chart.py", "shift_reduce/alternatives.py"}
_log = logging.getLogger(__name__)


@functools.cache
def _say_once(message: str) -> None:
    _log.warning("%s", message)


def _objection(network: Any, known: type[nn.Module], settings: str) -> str | None:
    """Why loops that implement the class `known`, with these `settings`, may not stand in."""
    if type(network) is not known:
        return f"they do not know the network {type(network).__name__}"
    if edited := [name for name in edited_files() if name not in _CHART]:
        return f"xccg/{edited[0]} has been edited since they were checked against JAX"
    for field in dataclasses.fields(shape := network.shape):
        if field.name not in settings.split() and getattr(shape, field.name) != field.default:
            return f"they do not know the setting {field.name}"
    return "NUMBA_DISABLE_JIT is set" if numba.config.DISABLE_JIT else None  # type: ignore[attr-defined]


def _loops(
    engine: Engine, network: Any, params: PyTree, known: type[nn.Module], kind: Any, fixed: Any
) -> Any:
    """The loops of this `kind`, or None where JAX must run."""
    if engine == "jax" or not is_one_cpu() or isinstance(network, _NEVER_IN_LOOPS):
        return None
    if not (cause := _objection(network, known, kind.SETTINGS)):
        unread = flatten_dict(jax.device_get(params["params"]), sep="/")
        loops = kind(network.shape, unread.pop, fixed)
        if not unread:
            return loops
        cause = f"they do not read the weight {min(unread)}"
    _say_once(f"JAX runs in place of the faster CPU loops, because {cause}.")
    return None


def beam_loops(
    engine: Engine, network: Any, params: PyTree, grammar: Grammar
) -> ScalarDecoder | None:
    """What stands in for `decode` with this parser network and its weights, or None for JAX."""
    return _loops(engine, network, params, ContextualNetwork, ScalarDecoder, grammar)


def tagger_loops(engine: Engine, tagger: SharedTagger, params: PyTree) -> ScalarTagger | None:
    """What stands in for `read_words` with this tagger and its weights, or None for JAX."""
    if tagger.dtype != "float32":
        return None
    return _loops(engine, tagger.network.encoder, params, LightEncoder, ScalarTagger, tagger.fixed)


@functools.cache
def fastest(search: Callable[..., Any]) -> Callable[..., Any]:
    """A `search` of the chart, compiled unless it was edited, perhaps past what Numba reads."""
    if not (edited := _CHART.intersection(edited_files())):
        return Kernel(search)
    _say_once(f"The chart search runs as plain Python, because xccg/{min(edited)} has been edited.")
    return search


@functools.cache
def transitions_are_edited() -> bool:
    """If so, the chart, which reads only the rule tables, may build what they now forbid."""
    return not {"shift_reduce/state.py", "shift_reduce/inventory.py"}.isdisjoint(edited_files())
