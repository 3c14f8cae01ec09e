"""Our BERT and RoBERTa beside the reference implementation, Hugging Face's Transformers."""

import jax
import numpy as np
import pytest
import torch
import transformers

from xccg.pretrained.bert import Bert
from xccg.pretrained.source import load_pretrained

SENTENCES = {
    "Dogs bark.": "Dogs bark .",
    "The naïve owner's well, which we dug in 1999, ran dry!": (
        "The naïve owner 's well , which we dug in 1999 , ran dry !"
    ),
}


@pytest.mark.parametrize(
    ("name", "revision"),
    [
        ("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"),
        ("sentence-transformers/all-MiniLM-L6-v2", "main"),
    ],
)
def test_pieces_and_states_are_the_references(name, revision):
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        reference = transformers.AutoModel.from_pretrained(name, revision=revision)
    except OSError as error:
        pytest.skip(f"the Hugging Face Hub is out of reach: {error}")
    inputs = tokenizer([f" {text}" for text in SENTENCES], padding=True, return_tensors="pt")
    with torch.no_grad():
        expected = reference(**inputs).last_hidden_state.numpy()

    shape, params, pieces = load_pretrained(name, revision)
    ids, present = inputs["input_ids"].numpy(), inputs["attention_mask"].numpy() > 0
    for row, kept, tokens in zip(ids, present, SENTENCES.values(), strict=True):
        inner = [piece for word in tokens.split() for piece in pieces.split(word)]
        assert row[kept].tolist() == [pieces.start, *inner, pieces.end]
    apply = jax.jit(Bert(shape, int(present.sum())).apply, static_argnums=3)
    states = np.asarray(apply({"params": params}, pieces.table[ids], present, False))
    np.testing.assert_allclose(states[present], expected[present], atol=2e-4)
