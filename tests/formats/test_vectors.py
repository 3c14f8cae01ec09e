import gzip

import numpy as np
import pytest

from xccg.errors import InputError
from xccg.formats.vectors import BUNDLED_VECTORS, WordVectors, read_vectors, write_vectors
from xccg.text.forms import is_peculiar, normalise

GLOVE = "owl 1 -0.5\n2 0.25 1e-1\n. . . 0 3\na\u00a0b 4 5\n"


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode(),
        ("4 2\n" + GLOVE.replace("\n", " \r\n") + "\n").encode("utf-8-sig"),
        gzip.compress(GLOVE.encode()),
        ("#\n# Made in 2024\n4 2\n" + GLOVE.replace(" 1", "\t1")).encode("utf-16"),
    ],
    ids=["glove", "word2vec", "gzip", "commented"],
)
def test_text_files(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content)
    words, matrix = read_vectors(tmp_path / "v.txt")
    assert words == ("owl", "2", ". . .", "a\u00a0b")
    expected = np.array([[1, -0.5], [0.25, 0.1], [0, 3], [4, 5]], np.float32)
    np.testing.assert_array_equal(matrix, expected, strict=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "v.txt: holds no word vectors"),
        ("a,1,2\n", "v.txt:1: expected a word and numbers"),
        ("a 1 2\nb 1\n", "v.txt:2: expected a word and 2 numbers, found 1"),
        ("a 1 2\nb 0.5 1 2\n", "v.txt:2: expected a word and 2 numbers, found 3"),
        ("a 1 2\nb 0 1 2\n", "v.txt:2: expected a word and 2 numbers, found 3"),
        ("a 1 2\n\nb 1 x\n", "v.txt:3: expected a word and 2 numbers: .*'x'"),
        ("a 1 nan\n", "v.txt:1: the vector of 'a' is not finite"),
        ("a 1 1e99\n", "v.txt:1: the vector of 'a' is not finite"),
        ("3 2\na 1 2\n", "v.txt:1: the header declares 3 words, and the file has 1"),
        ("1 2\na \0\0\0?\0\0\0?\n", "v.txt:2: this is a binary file"),
    ],
)
def test_faults_in_text_name_their_line(tmp_path, text, message):
    (tmp_path / "v.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "v.txt")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"words": ["a"]}, "no array called 'vectors'"),
        ({"words": np.array(["a"], object), "vectors": [[1.0]]}, "cannot be read"),
        ({"words": [1], "vectors": [[1.0]]}, "not a list of strings"),
        ({"words": ["a", "b"], "vectors": [[1.0]]}, "each of 2 words"),
        ({"words": ["a"], "vectors": [[1]], "scales": [1.0, 2.0]}, "one number for each word"),
        ({"words": ["a"], "vectors": [[np.inf]]}, "'a' is not finite"),
    ],
)
def test_faults_in_archives(tmp_path, arrays, message):
    np.savez(tmp_path / "v.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "v.npz")


def test_a_hash_is_a_word_and_accents_are_composed(tmp_path):
    (tmp_path / "v.txt").write_text("# 1 2\ncafe\u0301 3 4\n", "utf-8")
    assert read_vectors(tmp_path / "v.txt").words == ("#", "café")


def test_missing_and_truncated_archives(tmp_path):
    (tmp_path / "cut.npz").write_bytes(BUNDLED_VECTORS.read_bytes()[:1000])
    for name in ("cut.npz", "absent.npz"):
        with pytest.raises(InputError, match=f"{name}: cannot be read"):
            read_vectors(tmp_path / name)


def test_full_files_are_exact_and_compact_files_lose_precision_only_once(tmp_path):
    def rewritten(vectors, compact):
        write_vectors(tmp_path / "v", vectors, compact)
        return read_vectors(tmp_path / "v")

    random = np.random.default_rng(0)
    matrix = (random.normal(size=(2000, 7)) * 10 ** random.uniform(-9, 9, (2000, 1))).astype("f4")
    matrix[0] = 0
    vectors = WordVectors(tuple(f"é{row}" for row in range(2000)), matrix)
    np.testing.assert_array_equal(rewritten(vectors, False).matrix, matrix)
    once = rewritten(vectors, True)
    assert once.words == vectors.words
    assert (abs(once.matrix - matrix) <= abs(matrix).max(axis=1, keepdims=True) / 250).all()
    some = WordVectors(once.words[::2], once.matrix[::2])
    np.testing.assert_array_equal(rewritten(some, True).matrix, some.matrix)


def test_bundled_vectors():
    words, matrix = read_vectors(BUNDLED_VECTORS)
    assert matrix.shape == (len(set(words)), 50)
    assert matrix.std() == pytest.approx(1, abs=0.01)
    assert not [word for word in words if is_peculiar(word) or normalise(word) != word]
    assert {normalise(word) for word in ["the", "n’t", "1999", "3.5", "“", "—", "&"]} <= set(words)
    dog, cat, because = (matrix[words.index(word)] for word in ("dog", "cat", "because"))
    assert np.linalg.norm(dog - cat) < np.linalg.norm(dog - because)
