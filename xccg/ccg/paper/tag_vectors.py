"""Pretrained POS and category embeddings (section 5), from the contexts of tags in a treebank.

The paper runs word2vec. Its skip-gram model factorises a matrix of pointwise mutual information,
and with a few hundred tags an SVD does that at once and without sampling.
"""

from collections.abc import Mapping

import numpy as np
from flax import traverse_util
from jaxtyping import Float, Int, PyTree

from xccg.ccg.design import Design
from xccg.tagger.tagging import NO_TAG

OFFSETS = (-2, -1, 1, 2)
"""Each has contexts of its own, since order is what tells syntactic tags apart."""


def context_vectors(
    tags: Int[np.ndarray, " words"], lengths: Int[np.ndarray, " sentences"], kinds: int, size: int
) -> Float[np.ndarray, "kinds columns"]:
    """Up to `size` columns of unit mean square, in which tags with like neighbours lie close."""
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    known = np.flatnonzero(tags != NO_TAG)

    def neighbours(offset: int) -> Int[np.ndarray, "kinds neighbours"]:
        """The first column is for no word, or one without a tag."""
        there = np.clip(known + offset, 0, len(tags) - 1)
        inside = (there == known + offset) & (sentence[there] == sentence[known])
        pairs = tags[known] * (kinds + 1) + 1 + np.where(inside, tags[there], NO_TAG)
        return np.bincount(pairs, minlength=kinds * (kinds + 1)).reshape(kinds, -1)

    counts = np.hstack([neighbours(offset) for offset in OFFSETS])
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    information = np.log(np.maximum(counts / np.maximum(expected, 1e-12), 1))
    left, singular, _ = np.linalg.svd(information, full_matrices=False)
    vectors = (left * np.sqrt(singular))[:, :size]
    return vectors / np.maximum(np.sqrt(np.mean(vectors**2, axis=1, keepdims=True)), 1e-12)


def with_pretrained_tags(
    design: Design,
    params: PyTree,
    tags: Mapping[str, Int[np.ndarray, " words"]],
    lengths: Int[np.ndarray, " sentences"],
) -> PyTree:
    """The parser's fresh weights, with new rows for POS tags and lexical categories."""
    weights = traverse_util.flatten_dict(params, sep="/")
    # POS tags count from 1, and a shift's result is the row of its category.
    pos_rows = 1 + np.arange(len(design.pos_tags))
    category_rows = np.asarray(design.parser.tables.result)[: len(design.inventory.supertags)]
    for name, rows, sequence in (
        ("params/pos/embedding", pos_rows, tags["pos"]),
        ("params/category_embedding", category_rows, tags["supertagger"]),
    ):
        table = np.array(weights[name])
        vectors = context_vectors(sequence, lengths, len(rows), table.shape[1])
        table[rows, : vectors.shape[1]] = table.std() * vectors
        weights[name] = table
    return traverse_util.unflatten_dict(weights, sep="/")
