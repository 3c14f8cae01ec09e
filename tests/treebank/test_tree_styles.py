import random

import pytest

from xccg.formats.penn import format_penn, parse_penn
from xccg.treebank.augmentation import tree_styles

PLAIN = (
    "(TOP (S (NP (DT The) (NN owl)) (VP (VBD flew) (PP (IN to) (NP (DT a) (JJ few) (NNPS Alps))))"
    " (. !) (. ?)))"
)


@pytest.mark.parametrize(
    ("style", "changes"),
    [
        ("lower_case", {"The": "the", "Alps": "alps"}),
        ("title_case", {"owl": "Owl", "flew": "Flew", "few": "Few"}),
        ("without_final_mark", {" (. !) (. ?)": ""}),
        ("without_articles", {"(DT The) (NN owl)": "(NN Owl)"}),
    ],
)
def test_a_style_changes_only_the_words(style, changes):
    expected = PLAIN
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert format_penn(getattr(tree_styles, style)(parse_penn(PLAIN))) == expected


def test_a_phrase_without_words_goes_but_a_sentence_keeps_some():
    tree = parse_penn("(TOP (FRAG (NP (DT the)) (ADJP (JJ old))))")
    assert format_penn(tree_styles.without_articles(tree)) == "(TOP (FRAG (ADJP (JJ old))))"
    mark = parse_penn("(TOP (X (. ?)))")
    assert all(tree_styles.restyled(mark, random.Random(seed)) == mark for seed in range(20))
