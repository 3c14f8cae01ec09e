import numpy as np
import pytest

from xccg.errors import InputError
from xccg.pretrained.pieces import Pieces
from xccg.pretrained.source import load_pretrained

SPLITS = {
    "Dogs": (7, 9),
    "a": (8,),
    "abcd": (8, 10, 11, 12),
    "abcdes": (8, 10, 11, 9),
    "[SEP]": (4, 6, 5),
    "zebra": (1,),
    "": (1,),
    "\u200b": (1,),
    "dog\udce9": (7,),
}


def test_words_split_alike_before_and_after_saving(checkpoint, tensors):
    _, _, original = load_pretrained(checkpoint)
    original.save(checkpoint / "saved")
    for pieces in (original, Pieces.load(checkpoint / "saved")):
        assert {word: pieces.split(word) for word in SPLITS} == SPLITS
        assert (pieces.start, pieces.end) == (2, 3)
        np.testing.assert_array_equal(pieces.table, tensors["embeddings.word_embeddings.weight"])


@pytest.mark.parametrize("name", ["pieces.npy", "tokenizer.json"])
@pytest.mark.parametrize("kept", [0, 200])
def test_a_file_cut_short_is_named(checkpoint, name, kept):
    load_pretrained(checkpoint)[2].save(checkpoint / "saved")
    path = checkpoint / "saved" / name
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        Pieces.load(path.parent)


def test_every_piece_needs_an_embedding(checkpoint):
    with pytest.raises(InputError, match="has 14 pieces, but 3 have embeddings"):
        Pieces(checkpoint / "tokenizer.json", np.zeros((3, 12)))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("dogs", "Ġdog s"),
        (",", ","),
        ("n’t", "n ' t"),
        ("-LRB-", "Ġ ("),
        ("-RRB-", ")"),
        ("``", 'Ġ "'),
        ("1\\/2", "Ġ 1 / 2"),
        ("<s>", "Ġ < s >"),
        ("", "<unk>"),
    ],
)
def test_roberta_reads_a_token_as_running_text_has_it(roberta, word, expected):
    pieces = load_pretrained(roberta).pieces
    assert pieces.split(word) == tuple(map(dict(pieces.vocabulary).get, expected.split()))
    assert (pieces.start, pieces.end) == (0, 2)
