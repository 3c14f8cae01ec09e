import numpy as np

from tests.treebank.augmentation.test_kinds import TREES
from xccg.ccg.corpus import Example
from xccg.ccg.joint.config import JointSettings
from xccg.ccg.joint.mixture import mix, varied
from xccg.grammar.derivation import leaves

TREEBANK = [Example(str(n), tree, leaves(tree), None) for n, tree in enumerate(TREES)]


def test_an_epoch_draws_so_many_restyled_sentences_and_they_add_nothing_to_the_vocabulary():
    mixture = mix(TREEBANK, JointSettings(restyled=10), seed=0)
    assert mixture.basis == TREEBANK
    rng = np.random.default_rng(0)
    epochs = [mixture.draw(rng) for _ in range(200)]
    assert 9 < np.mean([len(drawn) - len(TREEBANK) for drawn in epochs]) < 11
    assert len(set(np.concatenate(epochs))) == len(TREEBANK) + 50


def test_every_epoch_has_the_same_variations():
    settings = JointSettings(variations=6)
    mixture = mix(TREEBANK, settings, seed=0)
    assert mixture.examples == TREEBANK + varied(TREEBANK, settings, seed=0)
    assert len(mixture.draw(np.random.default_rng(0))) == len(TREEBANK) + 6
