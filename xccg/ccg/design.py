"""What every kind of CCG model has, and what its taggers hand to its parser."""

import abc
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

import flax.linen as nn
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from xccg.cpu.engine import Engine
from xccg.grammar.coindexation import Conventions
from xccg.layers.products import Dtype
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.inventory import Inventory
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.rules import rarities
from xccg.shift_reduce.tables import NO_ACTION, Grammar, Tables, compile_tables
from xccg.tagger.tagging import Ranking, most_offered
from xccg.text.vocabulary import WordEncoder
from xccg.training.batching import Ragged
from xccg.training.sharding import everywhere

Basis = tuple[WordEncoder, tuple[str, ...], Inventory, Conventions]
"""The first fields of a `Design`, which are read off the training data."""


class Tagged(NamedTuple):
    """Sentences end to end, with what the taggers make of them."""

    lengths: Int[np.ndarray, " sentences"]
    words: Any
    pos: Int[np.ndarray, " words"]
    supertags: Ranking
    states: Float[np.ndarray, "words dim"] | Int[np.ndarray, " words"] | None = None
    """Those of a shared encoder, or their rows of `table`."""
    table: Float[Array, "cells dim"] | None = None
    """It keeps them on an accelerator."""

    def tokens(self, beta: float, cap: int | None = None) -> Ragged:
        """The parser's input, with at most `cap` supertags for each word."""
        best = Ranking(*(column[:, : most_offered(beta, cap)] for column in self.supertags))
        candidates = np.where(best.within(beta), best.tags, NO_ACTION)
        tokens = Tokens(self.words, 1 + self.pos, candidates, best.ratio, self.states)
        return Ragged(tokens, self.lengths)


class Hypothesis(NamedTuple):
    inventory: Inventory
    """The model's own, unless given categories needed more."""
    actions: list[int]
    score: float
    complete: bool
    repaired: bool = False
    """Whether the chart search found it."""
    rivals: tuple[Int[np.ndarray, "k steps"], Float[np.ndarray, " k"]] | None = None
    """The padded actions and the estimated scores of the beam's best few, for its confidences."""


@dataclass(frozen=True, eq=False)
class Design(abc.ABC):
    """All of a model but its weights: what is fixed before training starts."""

    name: ClassVar[str]
    networks: ClassVar[tuple[str, ...]]
    """The names under which its weights are kept. One of them is `parser`."""

    encoder: WordEncoder
    pos_tags: tuple[str, ...]
    inventory: Inventory
    conventions: Conventions
    shapes: Any

    @functools.cached_property
    def tables(self) -> Tables:
        return compile_tables(self.inventory)

    @functools.cached_property
    def grammar(self) -> Grammar:
        return Grammar.of(self.tables)

    @functools.cached_property
    def rarity(self) -> Float[np.ndarray, " actions"]:
        return np.array(rarities(self.inventory))

    @functools.cached_property
    def parser(self) -> BatchedParser:
        return BatchedParser(self.parser_network(self.tables), everywhere(self.tables))

    @property
    def is_compact(self) -> bool:
        """Whether its weights are stored in half precision."""
        return False

    def describe(self) -> dict[str, Any]:
        """What the manifest needs to `restore` it, beyond the fields that every design has."""
        return {"shapes": asdict(self.shapes)}

    def save_files(self, directory: Path) -> None:  # noqa: B027
        """Writes whatever else it needs beside the manifest."""

    @classmethod
    @abc.abstractmethod
    def restore(
        cls, basis: Basis, manifest: Mapping[str, Any], path: Path, base: str | Path | None
    ) -> Self:
        """`path` is the manifest's, and `base` a folder with a frozen encoder."""

    def for_parsing(self, params: PyTree, dtype: Dtype | Literal["auto"] = "float32") -> Self:
        """A faster design for these very weights, which is neither trained nor saved."""
        return self

    def tagging(self, params: PyTree, engine: Engine = "auto") -> Callable[[Ragged], Tagged]:
        """`tag` with these weights, for a caller that comes often."""
        return functools.partial(self.tag, params)

    def encode(self, sentences: Sequence[Sequence[str]]) -> Ragged:
        words = self.spell([word for sentence in sentences for word in sentence])
        return Ragged(words, [len(sentence) for sentence in sentences])

    def obey_pos(self, tagged: Tagged, word: int, tag: str) -> None:
        """Puts a tag that came with the input in place of the tagger's own, if it is known."""
        if tag in self.pos_tags:
            tagged.pos[word] = self.pos_tags.index(tag)

    @abc.abstractmethod
    def spell(self, words: Iterable[str]) -> Any:
        """Words as the arrays that the networks read."""

    @abc.abstractmethod
    def tag(self, params: PyTree, words: Ragged) -> Tagged: ...

    @abc.abstractmethod
    def parser_network(self, tables: Tables) -> nn.Module: ...

    @abc.abstractmethod
    def initialise(self, name: str, key: PRNGKeyArray) -> PyTree:
        """Fresh weights for one of the `networks`."""
