"""Small parsers with random weights, over a treebank."""

import dataclasses
import functools

import jax
import numpy as np

from xccg.ccg.corpus import read_examples
from xccg.ccg.design import Tagged
from xccg.ccg.expected_f1 import expected_f1_stage
from xccg.ccg.paper.config import Config
from xccg.ccg.paper.train import make_design
from xccg.ccg.stages import gold_tags
from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.network import ParserShape
from xccg.tagger.tagging import Ranking
from xccg.text.words import WordSettings
from xccg.training.batching import Plan
from xccg.treebank.corpora import SAMPLE

CONFIG = Config(
    words=WordSettings(vectors="none", size=3),
    parser=ParserShape(hidden_size=6, activation="sigmoid", pos_size=2, category_size=2),
)


class World:
    """Each word may take its gold supertag or one other."""

    def __init__(self, path, conventions, sentences=None):
        rng = np.random.default_rng(0)
        examples = read_examples(path, "train")[:sentences]
        self.design = design = make_design(
            dataclasses.replace(CONFIG, conventions=conventions), examples
        )
        self.examples = [
            e
            for e in examples
            if all(design.inventory.shift(x.category) is not None for x in e.leaves)
        ]
        self.parser, self.inventory = design.parser, design.inventory
        shapes = jax.eval_shape(lambda: design.initialise("parser", jax.random.key(0)))
        self.params = jax.tree.map(lambda s: rng.normal(0, 0.5, s.shape).astype("f"), shapes)
        # Favouring binary rules and common supertags makes random weights build large derivations.
        units = np.array(self.parser.tables.unit)[np.array(self.parser.tables.kind) == Kind.REDUCE]
        self.params["params"]["bias"][units] += 2
        self.params["params"]["bias_shift"] += np.linspace(2, -2, len(self.inventory.supertags))

        words = design.encode([example.words for example in self.examples])
        vectors = rng.normal(size=words.values.vector.shape).astype(np.float32)
        gold, size = gold_tags(design, "supertagger", self.examples), len(self.inventory.supertags)
        other = (gold + rng.integers(1, size, len(gold), np.int32)) % size
        ranking = Ranking(np.stack([gold, other], axis=1), np.ones((len(gold), 2)))
        pos = gold_tags(design, "pos", self.examples)
        self.tagged = Tagged(words.lengths, words.values._replace(vector=vectors), pos, ranking)
        self.tokens = self.tagged.tokens(beta=0.5)

    def sentence(self, index):
        plan = Plan(np.array([index]), 1, self.tokens.lengths[index])
        return jax.tree.map(lambda leaf: leaf[0], self.tokens.pad(plan))

    def derivation(self, index, actions):
        leaves = self.examples[index].leaves
        return self.inventory.replay(actions, [x.word for x in leaves], [x.pos for x in leaves])

    @functools.cached_property
    def expected_f1(self):
        settings = dataclasses.replace(CONFIG.xf1, beam=4, whole=False, dropout=False, scale=1.0)
        return expected_f1_stage(
            self.design, settings, self.params, self.tagged, self.examples, None
        )


@functools.cache
def sample_world(conventions="ccgbank"):
    return World(SAMPLE / "train.auto", conventions)
