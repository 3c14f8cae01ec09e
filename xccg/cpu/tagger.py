"""What `read_words` gives with a light encoder, for a few sentences on a CPU, without XLA."""

import jax
import numpy as np
from jaxtyping import Float, Int, PyTree

from xccg.bounds import RANKED
from xccg.cpu.layers import ScalarBiLstm, ScalarDense, top_k
from xccg.tagger.shared import EncoderShape, Fixed, pair_bucket
from xccg.tagger.tagging import Ranking
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING


class ScalarTagger:
    def __init__(self, shape: EncoderShape, params: PyTree, table: Fixed) -> None:
        own = jax.tree.map(np.asarray, params["params"])
        encoder, self._table = own["encoder"], np.asarray(table)
        self._rows = {
            name: each["embedding"] for name, each in encoder.items() if "embedding" in each
        }
        self._shape = shape
        self._input = ScalarDense(encoder["input"])
        self._layers = [ScalarBiLstm(encoder[f"lstm_{layer}"]) for layer in range(shape.layers)]
        self._output = ScalarDense(encoder["output"]) if shape.output_size else None
        self._tags, self._pos = ScalarDense(own["pos"], own["supertags"]), len(own["pos"]["bias"])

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
        for layer in self._layers:
            states = layer(states, begins)
        if self._output:
            states = np.maximum(self._output(states), 0)
        logits = self._tags(states)
        pos = logits[:, : self._pos]
        best, tags = top_k(logits[:, self._pos :].copy(), RANKED)
        return (
            pos.argmax(axis=1).astype(np.int32),
            Ranking(tags, np.exp(best - best[:, :1])),
            states,
        )
