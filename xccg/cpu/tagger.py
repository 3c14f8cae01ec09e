"""What `read_words` gives with a light encoder, for a few sentences on a CPU, without XLA."""

from collections.abc import Callable
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from xccg.bounds import RANKED
from xccg.cpu.layers import ScalarBiLstm, ScalarDense, top_k
from xccg.layers.basic import normalised
from xccg.tagger.shared import EncoderShape, Fixed, pair_bucket
from xccg.tagger.tagging import Ranking
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING


class ScalarTagger:
    """`take(name)` gives one of the tagger's weights, and `table` holds its pretrained vectors."""

    SETTINGS = (
        "layers hidden_size input_size word_size affix_size affixes pairs pair_size paired_words "
        "residual output_size dropout word_dropout"
    )
    """The fields of the encoder's shape that these loops obey."""

    def __init__(self, shape: EncoderShape, take: Callable[..., Any], table: Fixed) -> None:
        self._shape, self._table = shape, np.asarray(table)
        embedded = ["word", "capitalisation", "affix", *["pair"] * bool(shape.pairs)]
        self._rows = {name: take(f"encoder/{name}/embedding") for name in embedded}
        self._input = ScalarDense(take, "encoder/input")
        self._layers = [ScalarBiLstm(take, f"encoder/lstm_{i}") for i in range(shape.layers)]
        merged = range(shape.layers * shape.residual)
        self._merges = [ScalarDense(take, f"encoder/merge_{i}") for i in merged]
        self._output = ScalarDense(take, "encoder/output") if shape.output_size else None
        self._pos, self._supertags = ScalarDense(take, "pos"), ScalarDense(take, "supertags")

    def __call__(
        self, spelling: Spelling, starts: Int[np.ndarray, " sentences"]
    ) -> tuple[Int[np.ndarray, " words"], Ranking, Float[np.ndarray, "words dim"]]:
        """Of sentences that lie end to end."""
        (word, capitalisation, row, pieces), rows = spelling, self._rows
        begins = np.zeros(len(word) + 1, bool)
        begins[starts] = begins[-1] = True
        parts = [
            self._table[row],
            rows["word"][word],
            rows["capitalisation"][capitalisation],
            rows["affix"][pieces].sum(axis=1),
        ]
        if "pair" in rows:
            before = np.where(begins[:-1], PADDING, word[np.arange(-1, len(word) - 1)])
            parts.append(rows["pair"][pair_bucket(before, word, self._shape)])
        states = self._input(np.concatenate(parts, axis=1, dtype=np.float32))
        if self._shape.residual:
            for layer, merge in zip(self._layers, self._merges, strict=True):
                states += merge(layer(normalised(states), begins))
            states = normalised(states)
        else:
            for layer in self._layers:
                states = layer(states, begins)
        if self._output:
            states = np.maximum(self._output(states), 0)
        pos = self._pos(states).argmax(axis=1).astype(np.int32)
        best, tags = top_k(self._supertags(states), RANKED)
        return pos, Ranking(tags, np.exp(best - best[:, :1])), states
