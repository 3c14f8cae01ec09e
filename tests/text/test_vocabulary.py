import numpy as np

from xccg.formats.vectors import WordVectors
from xccg.text.vocabulary import UNKNOWN, WordEncoder

VECTORS = WordVectors(("owl", "US", "us", "known"), np.array([[1], [2], [3], [4]], np.float32))


def test_a_vocabulary_keeps_nothing_rare_or_peculiar_to_a_document():
    first = ["The", "the", "Zork", "Zork", "a@b.org", "ab_12", "once"]
    encoder = WordEncoder.build([("a", first), ("b", ["the", "c@d.org", "ab_12"])], VECTORS, 2, 2)
    assert encoder.words.items == ("the", "<email>")


def test_look_up_tries_the_form_then_lower_case_then_the_part_after_a_hyphen():
    encoder = WordEncoder.build([("a", ["owl", "owl"])], VECTORS)
    words = encoder(["US", "Us", "Owl", "barn-owl", "well-known", "yak", "-"])
    assert words.vector[:, 0].tolist() == [2, 3, 1, 1, 4, 0, 0]
    assert (words.word != UNKNOWN).tolist() == [False, False, True, True, False, False, False]
