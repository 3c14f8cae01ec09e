import pytest

from tests.formats.samples import document
from tests.grammar.notation import tree
from xccg.errors import InputError
from xccg.grammar.derivation import Sentence
from xccg.metrics.alignment import read_gold, read_predicted
from xccg.metrics.evaluation import evaluate

OWNER = r"{ { Owls=NP '=DET\NP } songs=N }"
BARE = f"{{ we=NP {{ sang=VP[dcl]/NP {OWNER} }} }}"
QUOTED = f"{{ {{ we=NP {{ {{ sang=VP[dcl]/NP ``=LQU }} {OWNER} }} }} ”=RQU }}"


def score(folder, gold, predicted, name="auto"):
    for path, text, form in (("gold", gold, name), ("ours", predicted, "auto")):
        (folder / path).write_text(document(form, [[Sentence("1", tree(text))]]), "utf-8")
    items = read_gold(folder / "gold")
    return evaluate(items, read_predicted(folder / "ours", items))


@pytest.mark.parametrize(
    ("gold", "predicted", "name"),
    [
        (BARE, QUOTED, "auto"),
        (QUOTED, BARE, "auto"),
        (BARE, QUOTED, "parg"),
        (BARE, QUOTED, "deps"),
    ],
)
def test_quotes_that_one_side_lacks_are_left_out(tmp_path, gold, predicted, name):
    report = score(tmp_path, gold, predicted, name)
    assert (report["lf"], report["cat"]) == (100, None if name == "parg" else 100)


def test_other_words_must_still_agree(tmp_path):
    with pytest.raises(InputError, match="word 5 is 'tunes', but 'songs'"):
        score(tmp_path, BARE, QUOTED.replace("songs", "tunes"))
