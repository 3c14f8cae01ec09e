import jax
import numpy as np

from xccg.cvg.binarisation import PARTIAL, PHRASE, TAG, Label
from xccg.cvg.guide import Guide, GuideShape
from xccg.cvg.pcfg import span_classes
from xccg.layers.basic import pad_words
from xccg.text.vocabulary import Words


def test_padding_changes_no_logit():
    guide = Guide(GuideShape(hidden_size=4, span_size=4), words=6, suffixes=6, tags=3, classes=3)
    ids = np.array([2, 5, 3])
    words = Words(ids, ids, ids, np.random.default_rng(0).normal(size=(3, 4)))
    params = jax.jit(guide.init)(jax.random.key(0), words)
    params = jax.tree.map(lambda array: np.asarray(array) + 0.1, params)
    tight, loose = (
        jax.jit(guide.apply)(params, each) for each in (words, pad_words(words, 1, 0, 4))
    )
    np.testing.assert_allclose(loose.tags[:3], tight.tags, atol=1e-5)
    np.testing.assert_allclose(loose.spans[:3, :3], tight.spans, atol=1e-5)


def test_partial_phrases_share_a_class():
    kinds = [TAG, PHRASE, PHRASE, PARTIAL, PARTIAL]
    assert span_classes([Label(k, str(i)) for i, k in enumerate(kinds)])[1:].tolist() == [
        1,
        2,
        0,
        0,
    ]
