"""A derivation's flat list of steps says all that its tree does."""

import json

from xccg.formats.auto import read_auto
from xccg.formats.writers import FORMATS
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.derivation import Leaf, leaves, postorder
from xccg.grammar.steps import flatten
from xccg.treebank.corpora import SAMPLE

SENTENCES = list(read_auto(SAMPLE / "dev.auto"))


def test_each_step_has_the_categories_and_the_words_of_its_node():
    for sentence in SENTENCES:
        nodes, flat = list(postorder(sentence.derivation)), flatten(sentence.derivation)
        tokens = [Leaf(step.category, word, pos) for step, word, pos in flat.tokens]
        assert tokens == leaves(sentence.derivation)
        for node, (step, (start, end, children)) in zip(nodes, flat.spanned(), strict=True):
            own = () if isinstance(node, Leaf) else node.children
            assert (step.category, step.children) == (node.category, tuple(c.category for c in own))
            assert [nodes[i] for i in children] == list(own)
            assert tokens[start:end] == leaves(node)


def test_json_that_is_written_from_steps_is_what_the_library_would_write():
    for sentence in SENTENCES:
        offsets = [(i, i + 1) for i in range(len(leaves(sentence.derivation)))]
        rated = sentence._replace(
            score=-0.5, offsets=offsets, record='"é"', confidence=1e-9, confidences={(0, 1, 1): 0.5}
        )
        for each in (sentence, rated):
            text = FORMATS["json"].write([each], CONVENTIONS["ccgbank"])
            assert text == json.dumps(json.loads(text), ensure_ascii=False) + "\n"
