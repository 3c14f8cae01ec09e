import numpy as np
import pytest

from tests.ccg.joint.test_mixture import TREEBANK
from xccg.ccg.joint.config import JointSettings
from xccg.ccg.joint.mixture import mix
from xccg.ccg.joint.taught import short_trees, with_restyled
from xccg.ccg.labels import read_labels
from xccg.experiments.labelling import label_text
from xccg.experiments.silver import HeldOut, Job

SENTENCES = ["The farmer sold a horse.", "Mary read the letter in Rome.", "Dogs bark. " * 2]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    root = tmp_path_factory.mktemp("taught")
    long = "The farmer sold " + "a horse and " * 9 + "a cow."
    (text := root / "text.txt").write_text("\n".join([*SENTENCES, long]))
    label_text(Job("ccg", [text], 999, HeldOut([])), root / "labels")
    return read_labels(root / "labels")


def test_each_word_of_an_altered_copy_keeps_its_labels(labelled):
    old, seen = labelled.labels, set()
    words = len(old.words)
    believed = {(w.lower(), p.tobytes()) for w, p in zip(old.words, old.probability, strict=True)}
    for seed in range(20):
        new = (grown := with_restyled(labelled, 9, seed)).labels
        assert (new.words[:words] == old.words).all()
        for word, probability in zip(new.words[words:], new.probability[words:], strict=True):
            assert (word.lower(), probability.tobytes()) in believed
        examples, supertags = list(grown.examples()), labelled.inventory.supertags
        shifted = [leaf.category for example in examples for leaf in example.leaves]
        assert shifted == [supertags[tag] for tag in new.supertags]
        seen |= {" ".join(example.words) for example in examples[len(old.lengths) :]}
    assert {"Farmer Sold Horse", "mary read the letter in rome .", "Dogs bark"} <= seen
    assert not any("cow" in sentence.lower() for sentence in seen)


def test_no_copy_is_made_unasked(labelled):
    assert all(map(np.array_equal, with_restyled(labelled, 0, seed=0).labels, labelled.labels))


def test_a_teacher_s_trees_give_restyled_sentences_and_no_vocabulary(labelled):
    assert len(short_trees(labelled, 2, seed=0)) == 2
    mixture = mix(TREEBANK, JointSettings(restyled=60), 0, short_trees(labelled, 9, seed=0))
    assert mixture.basis == TREEBANK
    assert not any("Rome" in example.words for example in TREEBANK)
    assert any("Rome" in example.words for example in mixture.examples)
